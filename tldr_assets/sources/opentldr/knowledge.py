"""ReferenceNodes and ReferenceEdges as entries for reference.yaml."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from tldr_assets.errors import InputError
from tldr_assets.settings.reference import KnownName, Link
from tldr_assets.sources.opentldr.repository import Entry, Repository


def known_names(repository: Repository, existing: Sequence[KnownName]) -> list[KnownName]:
    """The existing entries and the new, with their links. What can't be used joins the repository's refusals."""
    names = _Names(existing)
    for kind, add in (("ReferenceNode", names.add_node), ("ReferenceEdge", names.add_edge)):
        for entry in repository.by_class[kind]:
            try:
                add(entry)
            except InputError as error:
                repository.refused.append(entry.refusal(str(error)))
            except ValidationError:
                repository.refused.append(entry.refusal(f"is a {kind} without a text"))
    return names.finished()


class _Names:
    """Nodes of one type whose texts differ only in case are one name."""

    def __init__(self, existing: Sequence[KnownName]) -> None:
        self._names = list(existing)
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._by_uid: dict[tuple[str | None, str], int] = {}
        self._edges: list[tuple[int, int, str, str]] = []
        for at, known in enumerate(existing):
            self._by_text[known.name.casefold()].append(at)

    def add_node(self, entry: Entry) -> None:
        new = KnownName(name=entry.text("text", "name"), type=entry.text("type") or "NAME", aliases=(), links=())
        namesakes = self._by_text[new.name.casefold()]
        if (at := next((at for at in namesakes if self._names[at].type == new.type), None)) is None:
            namesakes.append(at := len(self._names))
            self._names.append(new)
        self._alias(at, new.name)
        if uid := entry.text("uid"):  # a file's own comes first, since hand-written files all count from 1
            self._by_uid[entry.origin, uid] = self._by_uid[None, uid] = at

    def add_edge(self, entry: Entry) -> None:
        connection = given if isinstance(given := entry.fields.get("connection"), dict) else entry.fields
        ends = [entry.fields.get(key, connection.get(other)) for key, other in (("from", "start"), ("to", "end"))]
        starts, targets = (self._find(end, entry.origin) for end in ends)
        kind, text = entry.text("type") or "related to", entry.text("text")
        self._edges += [(start, target, kind, text) for start in starts for target in targets]

    def finished(self) -> list[KnownName]:
        for start, target, kind, text in self._edges:
            spelling = (known := self._names[target]).name
            if len(self._by_text[spelling.casefold()]) > 1:  # a link has to say which namesake it means
                self._alias(target, spelling := f"{known.name} ({known.type})")
            links = dict.fromkeys([*self._names[start].links, Link(to=spelling, type=kind, text=text)])
            self._names[start] = self._names[start].model_copy(update={"links": tuple(links)})
        return self._names

    def _find(self, end: Any, origin: str) -> list[int]:
        wanted = end if isinstance(end, dict) else {"uid": end, "text": end}
        for key in ((origin, str(wanted.get("uid"))), (None, str(wanted.get("uid")))):
            if key in self._by_uid:
                return [self._by_uid[key]]
        text, kind = " ".join(str(wanted.get("text") or wanted.get("uid") or "").split()), wanted.get("type")
        namesakes = self._by_text.get(text.casefold(), [])
        if not (found := [at for at in namesakes if not kind or self._names[at].type == str(kind).upper()]):
            raise InputError(f"links {text!r}, which is no ReferenceNode" if text else "is an edge without both ends")
        return found

    def _alias(self, at: int, spelling: str) -> None:
        known = self._names[at]
        if spelling != known.name and spelling not in known.aliases:
            self._names[at] = known.model_copy(update={"aliases": (*known.aliases, spelling)})
