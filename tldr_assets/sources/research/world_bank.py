"""The World Bank's API, version 2."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

import orjson

from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.sources.records import Record

_PER_PAGE = 10_000


class Reply(NamedTuple):
    page: int
    pages: int
    records: list[Record]


def read_reply(body: bytes) -> Reply:
    """Its numbers may be text, its rows null, and an error comes with the status 200."""
    try:
        head, *rest = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
        if "message" in head:
            raise InputError(f"answered: {str(head['message'][0]['value'])[:200]}")
        records = [Record(f"item {number}", dict(row)) for number, row in enumerate(rest[0] or (), 1)]
        return Reply(int(head["page"]), int(head["pages"]), records)
    except (ValueError, TypeError, LookupError):
        raise InputError("is not JSON of the form [paging, rows]") from None


def every_record(settings: FetchSettings, url: str, parameters: Mapping[str, object]) -> Iterator[Record]:
    from tldr_assets.sources.research.api import ask

    for page in count(1):
        reply = read_reply(
            ask(settings, url, {**parameters, "format": "json", "per_page": _PER_PAGE, "page": page}).body
        )
        yield from reply.records
        if page >= reply.pages or not reply.records:
            return
