"""A report as data. Every format is rendered from this, and it holds no markup."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Literal

import orjson
from pydantic import TypeAdapter

from tldr_assets.errors import StoreError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Funnel:
    items: int
    stories: int
    for_you: int
    already_told: int


@dataclass(frozen=True)
class Problem:
    """A file or source that the report may be missing news from."""

    origin: str
    detail: str
    refused_items: int = 0
    kind: Literal["refused", "failed", "stale"] = "refused"
    last_success: date | None = None


@dataclass(frozen=True)
class Outlet:
    name: str
    url: str | None


@dataclass(frozen=True)
class EarlierEntry:
    day: date
    story_id: str
    headline: str
    url: str | None = None  # its article, if the reader never had the entry itself
    page: str | None = None  # where that entry is, for a document kept outside `reports/`


@dataclass(frozen=True)
class Written:
    """A summary that a language model wrote."""

    text: str
    model: str


@dataclass(frozen=True)
class Entry:
    """One story. The first outlet is the one quoted. Unless `titled`, the headline is only the start of the text.

    `gaps` are the positions of the sentences that don't directly follow the one before in the article.
    `timeline` has the reader's earlier entries on the event within the look-back, latest first.
    """

    rank: int
    story_id: str
    content_id: str
    status: Literal["new", "update"]
    headline: str
    titled: bool
    sentences: tuple[str, ...]
    gaps: tuple[int, ...]
    why: str
    outlets: tuple[Outlet, ...]
    date_note: str | None
    timeline: tuple[EarlierEntry, ...] = ()
    written: Written | None = None
    pinned: bool = False
    split: bool = False
    notes: tuple[str, ...] = ()
    late_from: date | None = None  # its date of publication, if it arrived days later


@dataclass(frozen=True)
class Point:
    """A sentence of the bottom line, and the entry that it stands for."""

    story_id: str
    request: str
    sentence: str


@dataclass(frozen=True)
class Section:
    """One request. `told_under` names the other requests under which stories that also answer this one appear."""

    request: str
    text: str
    entries: tuple[Entry, ...]
    headlines: tuple[Entry, ...]
    already_told: int
    told_under: tuple[str, ...]
    dropped: int = 0


@dataclass(frozen=True)
class RisingTopic:
    """The counts leave reprints out."""

    topic: str
    articles: int
    expected: float
    sources: int


@dataclass(frozen=True)
class NearMiss:
    content_id: str
    request: str
    headline: str
    outlet: Outlet


@dataclass(frozen=True)
class Report:
    reader: str
    day: date
    zone: str
    funnel: Funnel
    problems: tuple[Problem, ...]
    bottom_line: tuple[Point, ...]
    sections: tuple[Section, ...]
    rising_topics: tuple[RisingTopic, ...]
    near_misses: tuple[NearMiss, ...]
    healthy_sources: int = 0
    since: date | None = None  # the first day, in an edition that covers several
    format_version: int = FORMAT_VERSION

    def to_json(self, *, indent: bool = False) -> bytes:
        return orjson.dumps(self, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE if indent else None)

    @staticmethod
    def from_json(data: bytes | str) -> "Report":
        try:
            if (version := orjson.loads(data)["format_version"]) > FORMAT_VERSION:
                raise StoreError(f"A report was written by a newer tldr-assets (format {version}); upgrade")
            return _adapter().validate_json(data)
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError(f"A stored report is damaged: {error}") from error


@cache
def _adapter() -> TypeAdapter[Report]:
    return TypeAdapter(Report)
