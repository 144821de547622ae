"""What the knowledge graph gives. A class has its label's name, and OpenTLDR's properties as attributes."""

import datetime
from dataclasses import dataclass, field, fields
from typing import Any

import orjson


@dataclass(frozen=True)
class Node:
    """A label without a class of its own is a plain node."""

    uid: str
    label: str = field(repr=False)
    properties: dict[str, Any] = field(repr=False, compare=False)

    @property
    def metadata(self) -> dict[str, Any]:
        return self.properties.get("metadata") or {}


@dataclass(frozen=True)
class Content(Node):
    title: str
    date: datetime.date
    url: str | None
    text: str = field(repr=False)


@dataclass(frozen=True)
class Source(Node):
    name: str


@dataclass(frozen=True)
class Story(Node):
    title: str
    date: datetime.date


@dataclass(frozen=True)
class Topic(Node):
    name: str


@dataclass(frozen=True)
class Entity(Node):
    """A name as one article or request has it."""

    text: str
    type: str


@dataclass(frozen=True)
class ReferenceNode(Node):
    """A name that the user knows of or, if hypothesized, one that recurs."""

    text: str
    type: str
    hypothesized: bool


@dataclass(frozen=True)
class User(Node):
    name: str
    email: str | None


@dataclass(frozen=True)
class Request(Node):
    title: str
    text: str


@dataclass(frozen=True)
class Recommendation(Node):
    score: float


@dataclass(frozen=True)
class Summary(Node):
    text: str


@dataclass(frozen=True)
class Tldr(Node):
    date: datetime.date


@dataclass(frozen=True)
class TldrEntry(Node):
    title: str
    link: str | None
    summary: str
    score: float


@dataclass(frozen=True)
class Edge:
    source: Node
    type: str
    target: Node
    properties: dict[str, Any] = field(compare=False)


@dataclass(frozen=True)
class Neighbourhood:
    """What surrounds a name. The lists of articles and related names are cut to a limit; the counts are not."""

    name: ReferenceNode
    articles: list[Content]  # the latest days first
    articles_by_day: dict[datetime.date, int]
    related: list[tuple[ReferenceNode, int]]  # with the number of articles that have both names, most first
    links: list[Edge]
    requests: list[Request]


NOUNS: dict[str, type[Node]] = {noun.__name__: noun for noun in Node.__subclasses__()}


def attributes_of(noun: type[Node]) -> list[str]:
    return [each.name for each in fields(noun)[len(fields(Node)) :]]


def node_from(uid: str, label: str, properties: str) -> Node:
    noun, given = NOUNS.get(label, Node), orjson.loads(properties)
    values = {name: given.get(name) for name in attributes_of(noun)}
    if values.get("date"):
        values["date"] = datetime.date.fromisoformat(given["date"])
    return noun(uid, label, given, **values)
