"""OpenAlex's and the World Bank's records as landed rows. A missing field is null; one of the wrong kind is refused."""

import html
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any, Literal, NamedTuple

import orjson
import polars as pl

from tldr_assets.errors import InputError
from tldr_assets.sources.records import as_number, field_name, storable

Kind = Literal["works", "institutions", "countries", "indicators"]
Json = Mapping[str, Any]
Row = dict[str, Any]

# A list of works gives no more of a work's authors than this.
LISTED_AUTHORS = 100

_INLINE_MARKUP = re.compile(r"</?(?:i|b|u|em|strong|sub|sup|scp|span|italic|mml:\w+|jats:\w+)(?:\s[^<>]*)?>|\x00")
_LEVELS = ("subfield", "field", "domain")


def _texts(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, pl.String)


_PLACE = {"latitude": pl.Float64, "longitude": pl.Float64}
_INSTITUTION = _texts("institution_id", "name", "ror", "type", "country")
_AUTHORSHIP: dict[str, Any] = _texts("author_id", "name", "orcid") | {
    "position": pl.Int32,
    "countries": pl.List(pl.String),
    "addresses": pl.List(pl.String),
    "institutions": pl.List(pl.Struct(_INSTITUTION)),
}
_WORK = _texts("work_id", "updated_at", "doi", "title", "abstract", "type", "open_access") | {
    "deleted": pl.Boolean,
    "year": pl.Int32,
    "published_on": pl.Date,
    "citations": pl.Int64,
    "is_retracted": pl.Boolean,
    "authors_complete": pl.Boolean,
    "journal": pl.Struct(_texts("journal_id", "name", "issn", "type") | {"is_open_access": pl.Boolean}),
    "authorships": pl.List(pl.Struct(_AUTHORSHIP)),
    "topics": pl.List(pl.Struct(_texts(*(level + end for level in ("topic", *_LEVELS) for end in ("_id", ""))))),
}


def parse_work(work: Json) -> Row:
    """`deleted_ids.csv` gives rows too, which withdraw every older version."""
    work_id = _required_id(work.get("id") or work.get("work_id"), "W", "work")
    if "deleted_date" in work:
        return {"work_id": work_id, "updated_at": _moment(work["deleted_date"]) or "9", "deleted": True}
    if work.keys().isdisjoint(("title", "display_name", "authorships", "publication_year")):
        raise InputError("has no title, authorships or publication_year; use OpenAlex's JSON or Parquet")
    authorships, published = _objects(work, "authorships"), _moment(work.get("publication_date"))
    source = _object(_object(work, "primary_location"), "source")
    topics = [*_objects(work, "topics"), _object(work, "primary_topic")]
    doi = _text(work.get("doi"))
    return {
        "work_id": work_id,
        "updated_at": _moment(work.get("updated_date")),
        "deleted": False,
        "doi": doi and re.sub(r"^https?://(dx\.)?doi\.org/", "", doi.lower()),
        "title": _prose(work.get("title") or work.get("display_name")),
        "abstract": _prose(_uninverted(work.get("abstract_inverted_index")) or work.get("abstract")),
        "year": _whole(work.get("publication_year") or (published and published[:4]), "publication_year", 9999),
        "published_on": published and published[:10],
        "type": _text(work.get("type")),
        "citations": _whole(work.get("cited_by_count"), "cited_by_count", 10**9),
        "open_access": _text(_object(work, "open_access").get("oa_status")),
        "is_retracted": _flag(work.get("is_retracted")),
        "authors_complete": not authors_may_be_cut(work),
        "journal": {
            "journal_id": _id(source.get("id")),
            "name": _prose(source.get("display_name")),
            "issn": _text(source.get("issn_l")),
            "type": _text(source.get("type")),
            "is_open_access": _flag(source.get("is_in_doaj")) or _flag(source.get("is_oa")),
        },
        "authorships": [_authorship(each, position) for position, each in enumerate(authorships, 1)],
        "topics": list({_id(topic["id"]): _topic(topic) for topic in topics if _id(topic.get("id"))}.values()),
    }


def authors_may_be_cut(work: Json) -> bool:
    listed = len(_objects(work, "authorships"))
    if (said := _flag(work.get("is_authors_truncated"))) is not None:
        return said
    total = _whole(work.get("authors_count"), "authors_count", 10**9)
    return listed < total if total else listed == LISTED_AUTHORS


def parse_institution(record: Json) -> Row:
    """OpenAlex's own record, or a spreadsheet's row with the same fields side by side."""
    fields = {field_name(name): value for name, value in {**record, **_object(record, "geo")}.items() if value}
    return {
        "institution_id": _required_id(fields.get("id") or fields.get("institutionid"), "I", "institution"),
        "name": _prose(fields.get("displayname") or fields.get("name")),
        "country": _text(fields.get("countrycode") or fields.get("country")),
        **{name: _text(fields.get(name)) for name in ("ror", "region", "city")},
        "type": (_text(fields.get("type")) or "").lower() or None,
        **{name: _number(fields.get(name), name, lambda typed: as_number(str(typed))) for name in _PLACE},
    }


def parse_country(record: Json) -> Row | None:
    """None for an aggregate, such as the euro area."""
    if (region := _text(_object(record, "region").get("value"))) == "Aggregates":
        return None
    if not (code := _text(record.get("iso2Code"))):
        raise InputError("has no iso2Code, so it is not one of the World Bank's countries")
    return {
        "country": code,
        "iso3": _text(record.get("id")),
        "name": _text(record.get("name")),
        "region": region,
        "income_level": _text(_object(record, "incomeLevel").get("value")),
        "capital": _text(record.get("capitalCity")),
        **{name: _number(record.get(name), name) for name in _PLACE},
    }


def parse_indicator(record: Json) -> Row:
    indicator = _object(record, "indicator")
    row = {
        "indicator": _text(indicator.get("id")),
        "country": _text(_object(record, "country").get("id")),
        "year": _whole(record.get("date"), "date", 9999),
    }
    if row["indicator"] is None or row["year"] is None:
        raise InputError("has no indicator or date, so it is not one of the World Bank's values")
    return row | {"name": _text(indicator.get("value")), "value": _number(record.get("value"), "value")}


class Layout(NamedTuple):
    parse: Callable[[Json], Row | None]
    schema: dict[str, Any]
    key: tuple[str, ...]


LAYOUTS: dict[Kind, Layout] = {
    "works": Layout(parse_work, _WORK, ("work_id",)),
    "institutions": Layout(parse_institution, _INSTITUTION | _texts("region", "city") | _PLACE, ("institution_id",)),
    "countries": Layout(
        parse_country, _texts("country", "iso3", "name", "region", "income_level", "capital") | _PLACE, ("country",)
    ),
    "indicators": Layout(
        parse_indicator,
        _texts("indicator", "country", "name") | {"year": pl.Int32, "value": pl.Float64},
        ("indicator", "country", "year"),
    ),
}


def _authorship(given: Json, position: int) -> Row:
    author = _object(given, "author")
    return {
        "position": position,
        "author_id": _id(author.get("id")),
        "name": _prose(author.get("display_name") or given.get("raw_author_name")),
        "orcid": _text(author.get("orcid")),
        "countries": [_text(code) for code in _list(given, "countries")],
        "addresses": [_text(address) for address in _list(given, "raw_affiliation_strings")],
        "institutions": [
            {"institution_id": _id(each.get("id")), "name": _prose(each.get("display_name"))}
            | {"ror": _text(each.get("ror")), "type": _text(each.get("type"))}
            | {"country": _text(each.get("country_code"))}
            for each in _objects(given, "institutions")
        ],
    }


def _topic(topic: Json) -> Row:
    row = {"topic_id": _id(topic["id"]), "topic": _text(topic.get("display_name"))}
    for level in _LEVELS:
        above = _object(topic, level)
        number = _id(above.get("id"))  # older records give the bare number
        row[f"{level}_id"] = number and f"{level}s/{number.rpartition('/')[2]}"
        row[level] = _text(above.get("display_name"))
    return row


def _uninverted(index: Any) -> str | None:
    """The snapshot's Parquet has the index as JSON text, or as a map."""
    try:
        if index and isinstance(index, str):
            index = orjson.loads(index)
        if isinstance(index, list):
            index = {entry["key"]: entry["value"] for entry in index}
        words = {position: word for word, positions in (index or {}).items() for position in positions or ()}
        return " ".join(words[position] for position in sorted(words, key=int))
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError("has an abstract_inverted_index that doesn't give each word's positions") from None


def _object(record: Json, name: str) -> Json:
    if isinstance(value := record.get(name) or {}, dict):
        return value
    raise InputError(f"should have an object as its {name}")


def _list(record: Json, name: str) -> list[Any]:
    if isinstance(value := record.get(name) or [], list):
        return [each for each in value if each]
    raise InputError(f"should have a list as its {name}")


def _objects(record: Json, name: str) -> list[Json]:
    return [_object({name: each}, name) for each in _list(record, name)]


def _text(value: Any) -> str | None:
    # Postgres takes no NUL.
    return None if value is None else storable(str(value)).replace("\0", "").strip() or None


def _prose(value: Any) -> str | None:
    return _text(value and html.unescape(_INLINE_MARKUP.sub("", str(value))).replace("\N{NO-BREAK SPACE}", " "))


def _id(value: Any) -> str | None:
    return (text := _text(value)) and text.rpartition("openalex.org/")[2]


def _required_id(value: Any, letter: str, noun: str) -> str:
    if not re.fullmatch(rf"{letter}\d+", found := (_id(value) or "").upper()):
        raise InputError(f"has no OpenAlex {noun} id, such as {letter}123")
    return found


def _flag(value: Any) -> bool | None:
    return None if value is None else str(value).lower() in ("true", "1")


def _number(value: Any, name: str, read: Callable[[Any], float] = float) -> float | None:
    if value is None or value == "":
        return None
    with suppress(ValueError, TypeError, OverflowError):
        if math.isfinite(number := read(value)):
            return number
    raise InputError(f"has {str(value)[:40]!r} as its {name}, which is not a number such as 12.5")


def _whole(value: Any, name: str, most: int) -> int | None:
    if (number := _number(value, name)) is not None and not 0 <= number <= most:
        raise InputError(f"has {number:g} as its {name}, which is out of range")
    return None if number is None else int(number)


def _moment(value: Any) -> str | None:
    """In one ISO form, which sorts as text."""
    if not value:
        return None
    try:
        moment = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else str(value).strip())
        return (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None).isoformat("T", "microseconds")
    except (ValueError, OverflowError):
        raise InputError(f"has {str(value)[:40]!r} as a date; write it as YYYY-MM-DD") from None
