"""`tldr_assets.KnowledgeGraph`."""

from collections.abc import Collection, Iterable
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl
from pydantic import ValidationError

from tldr_assets.errors import NotFoundError, SettingsError, StoreError
from tldr_assets.project import editing
from tldr_assets.project.folder import Project
from tldr_assets.project.knowledge.index import Direction, GraphIndex, Numbers
from tldr_assets.project.knowledge.nouns import (
    Content,
    Edge,
    Neighbourhood,
    Node,
    ReferenceNode,
    Request,
    User,
    attributes_of,
)
from tldr_assets.project.knowledge.snapshot import Frames, Snapshots
from tldr_assets.project.reading import Day, day_range
from tldr_assets.settings.readers import Reader
from tldr_assets.settings.reference import KnownName, LinkTargets
from tldr_assets.settings.section import Section

N = TypeVar("N", bound=Node)
S = TypeVar("S", bound=Section)

# Everything is close to everything through these, which says nothing.
SHORTCUTS = ("Source", "Topic", "User", "Request", "Recommendation", "Summary", "Tldr", "TldrEntry")


class KnowledgeGraph:
    """A project's graph, from whichever store holds it. It notices runs and edits, and threads may share it.

    The project is the one at `home`, else at `TLDR_ASSETS_HOME`, else in the current folder.
    """

    def __init__(self, home: str | Path | None = None) -> None:
        self._project = Project(home)
        self._snapshots = Snapshots(self._project, self._keep)

    @staticmethod
    def _keep(nodes: pl.DataFrame, edges: pl.DataFrame) -> Frames:
        return nodes, edges

    def get_by_uid(self, uid: str) -> Node | None:
        index = self._snapshots.whole()
        return None if (number := index.number_of(uid)) is None else index.nodes(np.array([number]))[0]

    def find(self, noun: type[N], /, **attributes: str | bool | date) -> list[N]:
        """The nodes of a kind that have those values, earlier days first: `find(Request, title="Oil")`."""
        return _find(self._snapshots.whole(), noun, attributes)

    def get_content_by_title(self, title: str) -> Content | None:
        """The latest, if several have it."""
        return next(reversed(self.find(Content, title=title)), None)

    def get_content_by_url(self, url: str) -> Content | None:
        """The latest, if several have it."""
        return next(reversed(self.find(Content, url=url)), None)

    def get_content_by_date(self, day: date | str) -> list[Content]:
        return self.find(Content, date=day)

    def edges(self, node: Node | str, type: str | None = None, direction: Direction = "both") -> list[Edge]:
        """Those at a node, which is given itself or by its uid, here and below."""
        index = self._snapshots.whole()
        return index.edges(index.step(_located(index, node), type, direction)[1])

    def neighbours(self, node: Node | str, type: str | None = None, direction: Direction = "both") -> list[Node]:
        index = self._snapshots.whole()
        return index.nodes(np.unique(index.step(_located(index, node), type, direction)[2]))

    def shortest_path(
        self, start: Node | str, end: Node | str, *, max_hops: int = 10, avoid: Collection[str] = SHORTCUTS
    ) -> list[Edge] | None:
        """The edges in order, followed in either direction, through no node with a label in `avoid`."""
        index = self._snapshots.whole()
        path = index.shortest_path(_located(index, start).item(), _located(index, end).item(), max_hops, avoid)
        return None if path is None else index.edges(path)

    def neighbourhood(self, name: ReferenceNode | str, *, limit: int = 20) -> Neighbourhood:
        """A name's articles, the names that share them, its links, and the requests that have it."""
        index = self._snapshots.whole()
        here = _located(index, name)
        if not isinstance(found := index.nodes(here)[0], ReferenceNode):
            raise NotFoundError(f"{found.uid} is a {found.label}, not a name")
        citing = index.citing(here)
        articles = index.labelled("Content", citing)
        shared = np.bincount(index.names_in(articles))
        others = np.setdiff1d(np.flatnonzero(shared), here, assume_unique=True)
        closest = others[np.argsort(-shared[others], kind="stable")[:limit]]
        related = cast(list[ReferenceNode], index.nodes(closest))
        return Neighbourhood(
            name=found,
            articles=cast(list[Content], index.nodes(articles[::-1][:limit])),
            articles_by_day=dict(index.days(articles).value_counts().sort("day").iter_rows()),
            related=list(zip(related, shared[closest].tolist(), strict=True)),
            links=index.edges(np.unique(index.step(here, "REFERENCE_EDGE", "both")[1])),
            requests=cast(list[Request], index.nodes(index.labelled("Request", citing))),
        )

    def cypher_query(self, query: str, /, **parameters: Any) -> pl.DataFrame:
        """A row per record, read-only, from Neo4j as it stood after the last run."""
        if not (run := getattr(self._project.store("graph"), "query", None)):
            raise StoreError("Cypher needs the graph to be on Neo4j: set `graph` in tldr.yaml to a neo4j:// URL")
        return cast(pl.DataFrame, run(query, parameters))

    def add_reference_node(self, text: str, type: str = "NAME", aliases: Iterable[str] = ()) -> ReferenceNode:
        """A name that exists with that type gains the aliases. Its mentions are found by the next run."""
        known = _valid(KnownName, name=text, type=type, aliases=aliases)
        editing.put_names(self._project, [known])
        return _find(self._snapshots.curated(), ReferenceNode, {"text": known.name, "type": known.type})[0]

    def add_reference_edge(
        self, source: ReferenceNode, target: ReferenceNode, type: str = "related to", text: str = ""
    ) -> None:
        """An end that was hypothesized becomes a known name."""
        link = {"to": target.text, "type": type, "text": text}
        start = _valid(KnownName, name=source.text, type=source.type, links=[link])
        editing.put_names(self._project, [start, _valid(KnownName, name=target.text, type=target.type)])

    def delete_reference_node(self, node: ReferenceNode) -> None:
        """Its links go with it."""
        editing.remove_name(self._project, node.text, node.type)

    def delete_reference_edge(self, source: ReferenceNode, target: ReferenceNode, type: str | None = None) -> None:
        """The links from the one to the other, or only those of a type."""

        def unlink(before: tuple[KnownName, ...]) -> list[KnownName | None]:
            targets, after = LinkTargets(before), list[KnownName | None](before)
            for at, known in enumerate(before):
                if _is(known, source):
                    kept = tuple(
                        link
                        for link in known.links
                        if not (_is(targets.of(link)[0], target) and type in (None, link.type))
                    )
                    after[at] = known.model_copy(update={"links": kept})
            if after == list(before):
                raise NotFoundError(f"There is no such link from {source.text} to {target.text}")
            return after

        editing.change_names(self._project, unlink)

    def add_user(self, name: str, email: str | None = None) -> User:
        """A reader who exists keeps their requests."""
        reader = _valid(Reader, name=name, email=email)
        editing.put_readers(self._project, [reader])
        return _user_named(self._snapshots.curated(), reader.name)

    def add_request(
        self, user: User | str, title: str, text: str, *, require: Iterable[str] = (), exclude: Iterable[str] = ()
    ) -> Request:
        """It replaces the reader's request with that title. A reader given by name is added if need be."""
        request = {"title": title, "text": text, "require": require, "exclude": exclude}
        reader = _valid(Reader, name=user if isinstance(user, str) else user.name, requests=[request])
        editing.put_readers(self._project, [reader])
        index = self._snapshots.curated()
        theirs = index.step(_located(index, _user_named(index, reader.name)), "REQUESTED_BY", "in")[2]
        return next(each for each in cast(list[Request], index.nodes(theirs)) if each.title == reader.requests[0].title)

    def delete_user(self, user: User | str) -> None:
        """A reader, given themselves or by name, with their requests. Past reports stay."""
        editing.remove_reader(self._project, user if isinstance(user, str) else user.name)

    def delete_request(self, request: Request) -> None:
        index = self._snapshots.curated()
        (user,) = index.nodes(index.step(_located(index, request), "REQUESTED_BY", "out")[2])
        editing.remove_reader(self._project, cast(User, user).name, request.title)


def _find(index: GraphIndex, noun: type[N], attributes: dict[str, str | bool | date]) -> list[N]:
    numbers = index.labelled(noun.__name__)
    wanted = np.ones(len(numbers), bool)
    for name, value in attributes.items():
        if name not in attributes_of(noun):
            raise NotFoundError(f"A {noun.__name__} has no {name}; it has {', '.join(attributes_of(noun))}")
        if name == "date":
            value = day_range(cast(Day, value), None)[0]
        text = str(value).lower() if isinstance(value, bool) else str(value)
        wanted &= index.values(noun.__name__, name).eq_missing(text).to_numpy()
    return cast(list[N], index.nodes(numbers[wanted]))


def _located(index: GraphIndex, node: Node | str) -> Numbers:
    uid = node if isinstance(node, str) else node.uid
    if (number := index.number_of(uid)) is None:
        raise NotFoundError(f"The graph has no node with the uid {uid!r}")
    return np.array([number])


def _user_named(index: GraphIndex, name: str) -> User:
    if found := [user for user in _find(index, User, {}) if user.name.casefold() == name.casefold()]:
        return found[0]
    raise SettingsError(f"The entry of {name} in readers.yaml has a fault; `tldr-assets run` names it")


def _is(known: KnownName, node: ReferenceNode) -> bool:
    return (known.name, known.type) == (node.text, node.type)


def _valid(section: type[S], **values: Any) -> S:
    try:
        return section.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SettingsError(f"{fault['loc'][-1]}: {fault['msg']}") from None
