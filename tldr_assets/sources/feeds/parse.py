"""A response's bytes as a feed."""

import io
import re
from contextlib import suppress
from typing import Any
from xml.parsers import expat

import feedparser

from tldr_assets.errors import InputError
from tldr_assets.sources.feeds import arxiv
from tldr_assets.sources.feeds.entries import Entry, Feed, as_html
from tldr_assets.sources.feeds.json_feed import parse_json_feed
from tldr_assets.sources.records import MAX_DEPTH, TOO_DEEP

_MAX_ENTRIES = 20_000
_MAX_EXPANSION = 50_000_000
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xfe\xff"
_ENTRY_END = re.compile(rb"</(?:\w+:)?(?:item|entry)\s*>", re.IGNORECASE)
_FEED_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|rdf|channel)\s*>", re.IGNORECASE)
_ENTITY = re.compile(rb"<!ENTITY[^>]*+")
_CHARACTER = re.compile(rb"&#(?:(\d{5,20})|[xX]([0-9a-fA-F]{4,20}));")
_WEB_PAGE = re.compile(rb"<!doctype html|<html", re.IGNORECASE)


def parse_feed(body: bytes, content_type: str = "") -> Feed:
    sketch = body.replace(b"\0", b"").lstrip(_BYTE_ORDER_MARKS + b" \t\r\n")  # its markup reads as ASCII
    if not sketch:
        raise InputError("sent an empty answer")
    if sketch.startswith(b"{"):
        return parse_json_feed(body)
    ends = [end.end() for end in _ENTRY_END.finditer(sketch)]
    _check_limits(sketch, len(ends))
    # Without a charset, text/xml would be taken for ASCII whatever the feed declares.
    charset = re.search(r";\s*charset=.*", content_type, re.IGNORECASE)
    body = _CHARACTER.sub(_possible_character, body)
    try:
        parsed = feedparser.parse(
            io.BytesIO(body.lstrip(b" \t\r\n") if b"\0" not in body[:4] else body),
            response_headers={"content-type": f"application/xml{charset[0] if charset else ''}"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception:  # its forgiving parser fails in many ways, and its messages may quote the feed
        raise InputError("is too badly formed to read") from None
    if ends and not parsed.entries:
        raise InputError("is too badly formed to read")
    if not parsed.get("version") and not ends:
        raise InputError("is a web page, not a feed" if _WEB_PAGE.search(sketch[:2000]) else "is not a feed")
    cut_short = isinstance(parsed.get("bozo_exception"), Exception) and not _FEED_END.search(sketch, max([0, *ends]))
    entries = parsed.entries[: len(ends)] if cut_short else parsed.entries
    return Feed(
        title=_field(parsed.feed, "title"),
        entries=[arxiv.tidy(_entry(each), each) for each in entries],
        cut_short=cut_short,
        next_start=arxiv.next_start(parsed.feed, len(entries)),
    )


def _check_limits(sketch: bytes, entries: int) -> None:
    if entries > _MAX_ENTRIES:
        raise InputError(f"is over the limit of {_MAX_ENTRIES:,} items for a feed")
    if max(map(len, _ENTITY.findall(sketch)), default=0) * sketch.count(b"&") > _MAX_EXPANSION:
        raise InputError("declares entities that could expand past the limit of 50 MB")
    depth = 0

    def step(by: int) -> None:
        nonlocal depth
        if (depth := depth + by) > MAX_DEPTH:
            raise InputError(TOO_DEEP)

    parser = expat.ParserCreate("latin-1")
    parser.StartElementHandler, parser.EndElementHandler = (lambda *_: step(1)), (lambda _: step(-1))
    with suppress(expat.ExpatError):  # feedparser makes what it can of the rest
        parser.Parse(sketch, True)


def _possible_character(reference: re.Match[bytes]) -> bytes:
    """Some feeds write an emoji as its two UTF-16 halves, and feedparser gives up the whole feed over that."""
    code = int(reference[1]) if reference[1] else int(reference[2], 16)
    return b"" if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF else reference[0]


def _entry(given: Any) -> Entry:
    own = {name: value for name, value in dict(given).items() if value}  # without feedparser's aliases, which warn
    contents = (_html(each.get("value") or "", each.get("type", "text/html")) for each in own.get("content", []))
    texts = [_field(own, "summary"), *contents]
    link = own.get("feedburner_origlink") or own.get("link", "")
    return Entry(
        id=own.get("id", ""),
        link="" if link == own.get("id") and "/" not in link else link,  # feedparser takes any bare guid for a link
        title=_field(own, "title"),
        text=max(texts, key=len),
        when=own.get("published") or own.get("updated") or own.get("created", ""),
        topics=tuple(dict.fromkeys(filter(None, (tag.get("term") for tag in own.get("tags", []))))),
        outlet=as_html(own.get("source", {}).get("title", "")),
        details={"authors": ", ".join(filter(None, (each.get("name") for each in own.get("authors", []))))},
    )


def _field(given: Any, name: str) -> str:
    """Only the type comes from the detail, whose value a nested element of the same name can overwrite."""
    return _html(given.get(name) or "", given.get(f"{name}_detail", {}).get("type", "text/html"))


def _html(value: str, kind: str) -> str:
    """feedparser calls an RSS title plain unless it has tags, though one with entities is HTML as well."""
    if "html" in kind or (kind.startswith("text/") and "<" not in value):
        return value
    return as_html(value) if kind.startswith("text/") else ""
