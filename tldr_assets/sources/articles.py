"""Records as articles: which field is which, and the day that each belongs to."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

import orjson

from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import host_of
from tldr_assets.settings.intake import Columns, IntakeSettings
from tldr_assets.sources.dates import DateOrder, folder_day, read_date, settle_order
from tldr_assets.sources.formats import read_records
from tldr_assets.sources.opentldr.records import CONTENT
from tldr_assets.sources.records import (
    MAX_ITEM_BYTES,
    TOO_LARGE,
    InputFile,
    Record,
    Refusal,
    Shape,
    field_name,
    storable,
)

_BODY = "text body content fulltext articletext articlebody bodytext contenttext contenthtml article abstract"
# Each field's names, as `field_name` spells them. The first that has a value is used.
_SPELLINGS = {
    "id": "id externalid guid uid uuid articleid docid itemid",
    "title": "title headline heading articletitle",
    "text": f"{_BODY} summary description snippet",
    "date": "date published publishedat publisheddate datepublished publishdate publicationdate pubdate publishedon "
    "datetime timestamp created createdat posted postedat updated updatedat",
    "url": "url link permalink href weburl articleurl uri",
    "source": "source sourcename outlet publisher publication newspaper site feed",
    "topics": "sourcetopics topics topic categories category tags section",
}
FIELDS = {field: names.split() for field, names in _SPELLINGS.items()}
SHAPE = Shape(
    known=frozenset(name for names in FIELDS.values() for name in names),
    needed=frozenset(FIELDS["title"] + FIELDS["text"]),
    own=frozenset(_BODY.split()),
    hint="with a column such as title or text; if it has other names for them, set `columns` in tldr.yaml",
)
_MEANINGS = {name: (field, rank) for field, names in FIELDS.items() for rank, name in enumerate(names)}
# Where an object stands for a text, as in {"source": {"name": "AP"}}.
_INNER_NAMES = ("name", "rendered", "value", "text", "title", "term", "label", "href")


@dataclass(frozen=True, slots=True)
class Article:
    """One version of an item as a source gave it, and the day that it goes on if it proves to be new."""

    origin: str
    day: date
    title: str = ""
    text: str = ""
    external_id: str | None = None
    url: str | None = None
    given_source: str | None = None
    given_date: str | None = None  # in ISO form, believed or not
    published_at: datetime | None = None
    date_note: str | None = None
    source_topics: tuple[str, ...] = ()
    metadata: str = "{}"

    @property
    def source(self) -> str:
        return self.given_source or host_of(self.url or "") or PurePosixPath(self.origin.removesuffix(".gz")).stem


def read_articles(
    file: InputFile, settings: IntakeSettings, zone: ZoneInfo, today: date
) -> Iterator[Article | Refusal]:
    return as_articles(file.origin, partial(_read_content, file, settings.columns), settings, zone, today)


def as_articles(
    origin: str, read: Callable[[], Iterable[Record | Refusal]], settings: IntakeSettings, zone: ZoneInfo, today: date
) -> Iterator[Article | Refusal]:
    """`read` is called a second time if the order of day and month has to be settled."""
    ours = _mapped_names(settings.columns)

    @cache
    def order() -> DateOrder | None:
        records = (_renamed(each.fields, ours) for each in read() if isinstance(each, Record))
        return settle_order(_sort_fields(fields)[0].get("date") for fields in records) or settings.date_order

    def opentldr_order() -> DateOrder:
        return order() or "month-first"

    undated_day = min(folder_day(origin) or today, today)
    for record in read():
        if isinstance(record, Refusal):
            yield record
        elif not all(map(_is_blank, record.fields.values())):
            fields = _renamed(record.fields, ours)
            try:
                yield to_article(fields, origin, opentldr_order if record.opentldr else order, zone, today, undated_day)
            except InputError as error:
                yield Refusal(origin, record.place, str(error), _json(fields))


def _read_content(file: InputFile, columns: Columns) -> Iterator[Record | Refusal]:
    """The records that stand for articles."""
    ours = _mapped_names(columns)
    wording = {given for given, name in ours.items() if name in ("title", "text")}
    shape = SHAPE._replace(known=SHAPE.known.union(ours), needed=SHAPE.needed | wording, own=SHAPE.own | wording)
    for record in read_records(file, shape):
        if isinstance(record, Refusal) or not record.opentldr or (kind := record.fields.pop("class")) == CONTENT:
            yield record
        elif file.in_opentldr is None:
            cause = f"is an OpenTLDR {kind}, not content; move it to another folder and `tldr-assets add` that"
            yield Refusal(file.origin, record.place, cause)


def _mapped_names(columns: Columns) -> dict[str, str]:
    return {field_name(given): FIELDS[field][0] for field, given in columns if given}


def _renamed(fields: dict[str, Any], ours: dict[str, str]) -> dict[str, Any]:
    """A column that has one of our names gives way to the one that is mapped to that name."""
    if not ours:
        return fields
    mapped = {ours[field_name(name)]: value for name, value in fields.items() if field_name(name) in ours}
    others = {name: value for name, value in fields.items() if field_name(name) not in ours}
    return {f"given {name}" if field_name(name) in mapped else name: value for name, value in others.items()} | mapped


def to_article(
    fields: dict[str, Any],
    origin: str,
    order: Callable[[], DateOrder | None],
    zone: ZoneInfo,
    today: date,
    undated_day: date,
) -> Article:
    known, others = _sort_fields(fields)
    title, text, metadata = _text(known.get("title")), _text(known.get("text")), _json(others)
    if not title and not text:
        raise InputError(f"has neither a title nor a text; its fields are {', '.join(fields)[:200]}")
    external_id, url, source = (_text(known.get(name)) or None for name in ("id", "url", "source"))
    topics = _topics(known.get("topics"))
    parts = (title, text, metadata, external_id, url, source, *topics)
    if sum(len(part.encode()) for part in parts if part) > MAX_ITEM_BYTES:
        raise InputError(TOO_LARGE)
    given = read_date(known.get("date"), order)
    moment, note = given.believed(zone, today)
    return Article(
        origin=origin,
        day=moment.date() if moment else undated_day,
        title=title,
        text=text,
        external_id=external_id,
        url=url,
        given_source=source,
        given_date=given.moment.isoformat() if given.moment else None,
        published_at=moment.astimezone(UTC) if moment else None,
        date_note=note,
        source_topics=topics,
        metadata=metadata,
    )


def _sort_fields(fields: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values of our fields, and the other fields. Blank ones are dropped, so that formats agree."""
    others = {name: value for name, value in fields.items() if not _is_blank(value)}
    known = {}
    meant = [(meaning, name) for name in others if (meaning := _MEANINGS.get(field_name(name)))]
    for (field, _), name in sorted(meant):
        if field not in known:
            known[field] = others.pop(name)
    return known, others


def _is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or value == [] or value != value  # NaN differs from itself


def _text(value: Any) -> str:
    if isinstance(value, str):
        return storable(value.strip())
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        return next((_text(value[name]) for name in _INNER_NAMES if value.get(name)), None) or _json(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _topics(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        if value.startswith("["):  # a list, as JSON or pandas writes one into a cell
            value = [name.strip(" '\"") for name in value.strip("[]").split(",")]
        else:  # a comma before "and" belongs to a name, as in "Crime, law and justice"
            value = re.split(r"[;|]|,(?![^;|]{0,60}(?: and | & ))", value)
    return tuple(dict.fromkeys(filter(None, map(_text, value if isinstance(value, list) else [value]))))


def _json(fields: dict[str, Any]) -> str:
    try:
        return orjson.dumps(fields, default=str, option=orjson.OPT_SORT_KEYS).decode()
    except orjson.JSONEncodeError:  # half a surrogate pair, or a number past 64 bits
        return json.dumps(fields, default=str, sort_keys=True)
