"""JSON Feed 1 and 1.1, and RSS spelt in JSON."""

import json
from typing import Any

from tldr_assets.errors import InputError
from tldr_assets.sources.feeds.entries import Entry, Feed, as_html
from tldr_assets.sources.records import TOO_DEEP, Refusal, checked, storable


def parse_json_feed(body: bytes) -> Feed:
    try:
        document = json.loads(body, strict=False)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except ValueError:
        raise InputError("is JSON that is malformed or cut short") from None
    if isinstance(refusal := checked("", "", document, ""), Refusal):
        raise InputError(refusal.cause)
    if isinstance(rss := document.get("rss"), dict) and isinstance(rss.get("channel"), dict):
        document = rss["channel"] | {"items": rss["channel"].get("item", [])}
    if not isinstance(items := document.get("items"), list):
        raise InputError("is JSON, but not a JSON Feed: it has no list of `items`")
    entries = [_entry(item) if isinstance(item, dict) else Entry() for item in items]
    return Feed(as_html(_first(document, "title")), entries)


def _entry(item: dict[str, Any]) -> Entry:
    authors = (_first(each, "name") for each in _many(item.get("authors") or item.get("author")))
    return Entry(
        id=_first(item, "id", "guid"),
        link=_first(item, "url", "external_url", "link"),
        title=as_html(_first(item, "title")),
        text=_first(item, "content_html", "description") or as_html(_first(item, "content_text", "summary")),
        when=_first(item, "date_published", "date_modified", "pubDate"),
        topics=tuple(dict.fromkeys(filter(None, map(_text, _many(item.get("tags")))))),
        details={"authors": ", ".join(filter(None, authors))},
    )


def _first(fields: Any, *names: str) -> str:
    return next(filter(None, (_text(fields.get(name)) for name in names)), "") if isinstance(fields, dict) else ""


def _text(value: Any) -> str:
    return storable(str(value).strip()) if isinstance(value, str | int | float) else ""


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
