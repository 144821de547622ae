"""Newly published papers as articles for the daily report."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import orjson

from tldr_assets.digest import digest
from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.settings.research import OpenAlexSettings, WorksQuery
from tldr_assets.sources.articles import Article
from tldr_assets.sources.feeds.entries import as_html
from tldr_assets.sources.health import Health, Status
from tldr_assets.sources.live import Polled
from tldr_assets.sources.research.openalex import OpenAlex, OpenAlexError, parameters_of
from tldr_assets.sources.research.parsing import Row, parse_work
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document

_MEMORY = "state/research/recent.json"
_NAMED_AUTHORS = 20


def as_article(work: Row, origin: str, day: date) -> Article:
    published = date.fromisoformat(str(work["published_on"])) if work["published_on"] else None
    names = [person["name"] for person in work["authorships"] if person["name"]]
    details = {
        "authors": ", ".join(names[:_NAMED_AUTHORS]) + (" and others" if names[_NAMED_AUTHORS:] else ""),
        "venue": work["journal"]["name"],
        "title_only": not work["abstract"],
        **{name: work[name] for name in ("doi", "open_access", "is_retracted")},
    }
    return Article(
        origin=origin,
        day=day,
        title=as_html(("RETRACTED: " if work["is_retracted"] and not _says_so(work) else "") + (work["title"] or "")),
        text=as_html(work["abstract"] or ""),
        external_id=work["work_id"],
        url=f"https://doi.org/{work['doi']}" if work["doi"] else f"https://openalex.org/{work['work_id']}",
        given_source=as_html(work["journal"]["name"] or "OpenAlex"),
        given_date=published.isoformat() if published else None,
        # Midday, so that it is the same date in nearly every zone.
        published_at=datetime.combine(published, time(12), UTC) if published and published <= day else None,
        source_topics=tuple(dict.fromkeys(filter(None, (topic["subfield"] for topic in work["topics"])))),
        metadata=orjson.dumps({name: value for name, value in details.items() if value is not None}).decode(),
    )


def poll_papers(settings: OpenAlexSettings, fetching: FetchSettings, files: Files, now: datetime) -> Polled:
    """Each query's recent papers. Polls cost budget, so between them a query repeats how its last one went."""
    before = (read_document(files, _MEMORY) or {}).get("queries", {})
    client, since = OpenAlex(settings, fetching), now.date() - timedelta(settings.recent_days)
    memory: dict[str, dict[str, Any]] = {}
    deliveries, health = {}, []
    for query in settings.queries:
        if not query.daily or (query.to_date or date.max) < since:
            continue
        origin = f"openalex:{digest(repr(parameters_of(query)))[:8]}"
        memory[origin] = last = before.get(origin, {"due": 0, "seen": None})
        if now.timestamp() >= last["due"]:
            works: list[Row] = []
            cause, due = None, now + timedelta(hours=settings.every_hours)
            try:
                works.extend(_recent_works(client, query, since, settings.recent_limit))
            except OpenAlexError as error:
                cause, due = str(error), error.retry_at or (due if works else now)
            # A first poll goes by the date of publication, so that a fortnight's papers don't pose as today's.
            days = (_first_day(work, since, now.date()) if last["seen"] is None else now.date() for work in works)
            deliveries[origin] = [as_article(work, origin, day) for work, day in zip(works, days, strict=True)]
            ids = {work["work_id"] for work in works}
            status: Status = "failed" if cause else "ok" if ids - set(last["seen"] or ()) else "empty"
            health.append(Health(origin, query.name, status, cause))
            seen = sorted(ids) if ids or not cause else last["seen"]
            memory[origin] = {"due": due.timestamp(), "seen": seen, "cause": cause}
        else:
            cause = last["cause"]
            health.append(Health(origin, query.name, "failed" if cause else "empty", cause))
    return Polled(deliveries, health, lambda: write_document(files, _MEMORY, {"queries": memory}))


def _recent_works(client: OpenAlex, query: WorksQuery, since: date, limit: int) -> Iterator[Row]:
    taken = 0
    for page in client.pages(parameters_of(query, since) | {"sort": "publication_date:desc"}):
        for record in page.records[: limit - taken]:
            with suppress(InputError):  # the full collection counts it among its refusals
                if (work := parse_work(record.fields)).get("title") or work.get("abstract"):
                    yield work
        if (taken := taken + len(page.records)) >= limit < page.total:
            raise OpenAlexError(
                f"has {page.total:,} recent papers; only the newest {limit:,} (`recent_limit`) were read"
            )


def _first_day(work: Row, since: date, today: date) -> date:
    return min(max(date.fromisoformat(work["published_on"] or str(today)), since), today)


def _says_so(work: Row) -> bool:
    return str(work["title"]).upper().startswith("RETRACTED")
