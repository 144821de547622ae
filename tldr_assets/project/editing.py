"""Changes to a project's YAML files, which stay the one home of its settings, readers and reference knowledge.

The user's comments and layout are kept, and a change that would leave a file unreadable is not made.
"""

import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from tldr_assets.errors import NotFoundError, SettingsError
from tldr_assets.project.folder import Project
from tldr_assets.project.home import READERS_FILE, REFERENCE_FILE, SETTINGS_FILE
from tldr_assets.settings.project import read_settings
from tldr_assets.settings.readers import Reader, Request, read_readers
from tldr_assets.settings.reference import KnownName, LinkTargets, read_reference
from tldr_assets.settings.section import Section, plain_key
from tldr_assets.stores.files import LocalFiles

_CHECKS: dict[str, Callable[[Path], object]] = {
    SETTINGS_FILE: lambda path: read_settings(path, {}),
    READERS_FILE: read_readers,
    REFERENCE_FILE: read_reference,
}


def add_to_setting(project: Project, name: str, entries: Iterable[dict[str, Any]]) -> None:
    """Append to a list in tldr.yaml, such as `feeds`."""
    with _editing(project, SETTINGS_FILE) as document:
        if document.ca.end and _key_in(document, name) not in document:
            # At the end, it would part the last section from its commented settings.
            document.insert(len(document) - 1, name, [])
        _list_in(document, name).extend(entries)


def put_readers(project: Project, readers: Iterable[Reader]) -> None:
    """Add the readers. One who exists gains the details and requests given; a request replaces its namesake."""
    with _editing(project, READERS_FILE) as document:
        entries = _list_in(document, "readers")
        for reader in readers:
            if (entry := _find_reader(entries, reader.name)) is None:
                entries.append(entry := {"name": reader.name})
            for key, value in _written(reader).items():
                if key not in ("name", "requests"):
                    entry[_key_in(entry, key)] = value
            for request in reader.requests:
                titles = _request_titles(entry)
                at = titles.index(request.title) if request.title in titles else len(titles)
                _put(_list_in(entry, "requests"), at, _written(request))


def remove_reader(project: Project, name: str, request: str | None = None) -> None:
    """Remove a reader or, given its title, one of their requests."""
    with _editing(project, READERS_FILE) as document:
        entries = _list_in(document, "readers")
        if (entry := _find_reader(entries, name)) is None:
            raise NotFoundError(f"There is no reader named {name!r}")
        if request is None:
            entries.remove(entry)
        elif request in (titles := _request_titles(entry)):
            del _list_in(entry, "requests")[titles.index(request)]
        else:
            raise NotFoundError(f"{name} has no request titled {request!r}")


def put_names(project: Project, names: Iterable[KnownName]) -> None:
    """Add the names. One that exists with the same type gains the aliases and links that it lacks."""

    def merge(before: tuple[KnownName, ...]) -> list[KnownName | None]:
        merged = {(known.name, known.type): known for known in before}
        for new in names:
            old = merged.get((new.name, new.type), new)
            aliases, links = dict.fromkeys(old.aliases + new.aliases), dict.fromkeys(old.links + new.links)
            merged[new.name, new.type] = old.model_copy(update={"aliases": tuple(aliases), "links": tuple(links)})
        return list(merged.values())

    change_names(project, merge)


def remove_name(project: Project, name: str, kind: str) -> None:
    """Remove a name, and the links that lead to it."""

    def remove(before: tuple[KnownName, ...]) -> list[KnownName | None]:
        if not (gone := [known for known in before if (known.name, known.type) == (name, kind)]):
            raise NotFoundError(f"The reference knowledge has no {kind} named {name!r}")
        targets = LinkTargets(before)
        kept = (tuple(link for link in known.links if gone[0] not in targets.of(link)) for known in before)
        changed = (known.model_copy(update={"links": links}) for known, links in zip(before, kept, strict=True))
        return [None if (known.name, known.type) == (name, kind) else known for known in changed]

    change_names(project, remove)


def change_names(project: Project, change: Callable[[tuple[KnownName, ...]], list[KnownName | None]]) -> None:
    """`change` gives each entry's replacement, or None to remove it, and then any new entries."""
    with _editing(project, REFERENCE_FILE) as document:
        entries, before = _list_in(document, "names"), read_reference(project.home / REFERENCE_FILE)
        after = change(before)
        entries.extend(_written(known) for known in after[len(before) :] if known)
        for at in reversed(range(len(before))):
            if (known := after[at]) is None:
                del entries[at]
            elif known != before[at]:
                _put(entries, at, _written(known))


@contextmanager
def _editing(project: Project, name: str) -> Iterator[CommentedMap]:
    yaml, path = YAML(), project.home / name
    yaml.preserve_quotes, yaml.width = True, 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    with project.lock("edit"), tempfile.TemporaryDirectory() as scratch:
        _CHECKS[name](path)
        original = path.read_bytes() if path.exists() else b""
        document, edited = yaml.load(original), io.BytesIO()
        if document is None:  # nothing but comments, which the parser drops
            document = CommentedMap()
            edited.write(original + b"\n" * bool(original))
        yield document
        yaml.dump(document, edited)
        (draft := Path(scratch, name)).write_bytes(edited.getvalue())
        _CHECKS[name](draft)
        LocalFiles(project.home).write(name, edited.getvalue(), durable=True)


def _written(section: Section) -> dict[str, Any]:
    return section.model_dump(mode="json", exclude_defaults=True)


def _key_in(mapping: dict[str, Any], name: str) -> str:
    return next((key for key in mapping if plain_key(str(key)) == name), name)


def _list_in(mapping: dict[str, Any], name: str) -> list[Any]:
    """The list under a key, made if it is missing or was written as a single entry."""
    key = _key_in(mapping, name)
    if not isinstance(mapping.get(key), list):
        mapping[key] = [] if mapping.get(key) is None else [mapping[key]]
    entries: list[Any] = mapping[key]
    while None in entries:
        entries.remove(None)
    return entries


def _put(entries: list[Any], at: int, values: dict[str, Any]) -> None:
    if at == len(entries):
        entries.append(values)
    elif not isinstance(entry := entries[at], dict):
        entries[at] = values
    else:  # key by key, because comments hang on the keys
        for key in [key for key in entry if plain_key(key) not in values]:
            del entry[key]
        for name, value in values.items():
            old = entry.get(key := _key_in(entry, name))
            if isinstance(old, list) and old == value[: len(old)]:
                old.extend(value[len(old) :])
            elif old != value:
                entry[key] = value


def _find_reader(entries: list[Any], name: str) -> dict[str, Any] | None:
    named = (entry for entry in entries if isinstance(entry, dict))
    return next((e for e in named if str(e.get(_key_in(e, "name"))).strip().casefold() == name.casefold()), None)


def _request_titles(entry: dict[str, Any]) -> list[str]:
    """As the reader's entry will be read, for a title may be implied by a text."""

    def as_text(request: Any) -> Any:
        if not isinstance(request, dict):
            return str(request)
        return {key: str(value) for key, value in request.items() if plain_key(key) in ("title", "text") and value}

    try:
        return [Request.model_validate(as_text(request)).title for request in _list_in(entry, "requests")]
    except ValueError:
        raise SettingsError(f"{READERS_FILE}: mend the requests of {entry[_key_in(entry, 'name')]} first") from None
