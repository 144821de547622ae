"""One poll of every feed: fetch it, and work out what is new and how the feed is doing. Landing is the caller's."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import TypeVar
from zoneinfo import ZoneInfo

from tldr_assets.briefing.clean import strip_markup
from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FeedSource, FetchSettings
from tldr_assets.sources.articles import Article
from tldr_assets.sources.feeds import arxiv
from tldr_assets.sources.feeds.entries import Entry, Feed, as_article
from tldr_assets.sources.feeds.links import settle_links
from tldr_assets.sources.feeds.memory import Memory, key_of, marks, read_memories, write_memories
from tldr_assets.sources.feeds.parse import parse_feed
from tldr_assets.sources.feeds.rhythm import silent_since, with_arrivals
from tldr_assets.sources.fetch import Fetcher, FetchError, OutOfTimeError, with_fetcher
from tldr_assets.sources.health import Health, Status
from tldr_assets.sources.live import Polled
from tldr_assets.sources.records import MAX_ITEM_BYTES, TOO_LARGE
from tldr_assets.stores.files import Files

T = TypeVar("T")

_ACCEPT = {"Accept": "application/atom+xml, application/rss+xml, application/feed+json, application/xml, */*;q=0.5"}
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_MAX_SEARCH_PAGES = 20
_PAGE_ATTEMPTS = 3
_NAME_CHARS = 100


def poll_feeds(
    feeds: Sequence[FeedSource], settings: FetchSettings, files: Files, zone: ZoneInfo, now: datetime
) -> Polled:
    memories = read_memories(files)
    sources = {feed.origin: feed for feed in feeds}
    # Parsing is kept off the event loop, where a huge feed would use up the others' time.
    with ThreadPoolExecutor(2) as parsers:
        polls = [
            _Poll(source, memories.setdefault(origin, Memory()), zone, now.astimezone(zone), parsers)
            for origin, source in sources.items()
        ]
        polls.sort(key=lambda poll: not poll.memory.out_of_time)  # those that missed their turn go first

        async def fetch_all(fetcher: Fetcher) -> None:
            await asyncio.gather(*(poll.fetch(fetcher) for poll in polls))

        with_fetcher(settings, fetch_all)
    polls.sort(key=lambda poll: poll.source.origin)
    return Polled(
        deliveries={poll.source.origin: poll.delivery for poll in polls if poll.delivery},
        health=[poll.health() for poll in polls],
        acknowledge=partial(write_memories, files, memories),
    )


class _Poll:
    def __init__(self, source: FeedSource, memory: Memory, zone: ZoneInfo, now: datetime, parsers: Executor) -> None:
        self.source, self.memory = source, memory
        self.delivery: list[Article] = []
        self._zone, self._now, self._parsers = zone, now, parsers
        self._new_today = False

    @property
    def name(self) -> str:
        return self.source.name or self.memory.title or self.source.host

    async def fetch(self, fetcher: Fetcher) -> None:
        memory = self.memory
        if self._now.timestamp() < memory.not_before:
            return
        memory.cause, memory.out_of_time = None, False
        try:
            await self._read(fetcher)
        except InputError as error:
            memory.cause, memory.out_of_time = str(error), isinstance(error, OutOfTimeError)
            if isinstance(error, FetchError) and error.retry_after:
                memory.not_before = self._now.timestamp() + error.retry_after
        except Exception as error:  # whatever a stranger's bytes do to a parser, the other feeds must land
            memory.cause, self.delivery = f"can't be read ({type(error).__name__})", []

    def health(self) -> Health:
        status: Status = "ok" if self._new_today else "empty"
        cause = self.memory.note
        if self.memory.cause:
            status, cause = "failed", self.memory.cause
        elif since := silent_since(self.memory.arrivals, self._now):
            status, cause = "stale", f"has had nothing new since {since.date()}, which is unusual for it"
        return Health(self.source.origin, self.name, status, cause)

    async def _read(self, fetcher: Fetcher) -> None:
        memory = self.memory
        feed, validators = await self._get(fetcher, self.source.url, memory.validators)
        if feed is None:
            return
        memory.title = " ".join(strip_markup(feed.title).split())[:_NAME_CHARS]
        entries, page = list(feed.entries), feed
        # After an absence, a search may have more new results than fit on a page.
        for _ in range(_MAX_SEARCH_PAGES if memory.read_before else 0):
            if page.next_start is None or any(map(memory.knows, page.entries)):
                break
            page = (await self._get(fetcher, arxiv.page_url(self.source.url, page.next_start), {}))[0] or Feed("", [])
            entries += page.entries
        await self._deliver(fetcher, entries)
        memory.validators = {} if feed.cut_short or memory.page_attempts else validators
        if feed.cut_short:
            raise InputError("was cut short; the items before the break were kept")
        memory.read_before = True

    async def _get(self, fetcher: Fetcher, url: str, validators: dict[str, str]) -> tuple[Feed | None, dict[str, str]]:
        """No feed if it hasn't changed."""
        response = await fetcher.get(url, _ACCEPT | validators, trusted=True)
        if response.status == 304:
            return None, validators
        feed = await self._aside(partial(parse_feed, response.body, response.headers.get("Content-Type", "")))
        given = {asked: response.headers.get(name, "") for name, asked in _VALIDATORS.items()}
        usable = {name: value for name, value in given.items() if value and value.isascii() and value.isprintable()}
        return settle_links(feed, url, response.url), usable

    async def _deliver(self, fetcher: Fetcher, entries: list[Entry]) -> None:
        memory, today = self.memory, self._now.date()
        memory.note = None
        usable = [entry for entry in entries if self._is_usable(entry)]
        fresh = {marks(entry)[0]: entry for entry in usable if not memory.knows(entry)}
        texts = await self._fetch_pages(fetcher, usable, fresh) if self.source.full_text else {}
        # Entries that share a key are delivered together, or the new one could pass for a revision of the old.
        keys = {key_of(entry) for entry in fresh.values()} - {""}
        days, arrivals = [], []
        for entry in usable:
            mark, day = marks(entry)[0], memory.earlier_day(entry)
            if mark in fresh or mark in texts or key_of(entry) in keys:
                dated = entry.dated(self._zone, today)
                # On a first fetch, old posts must not pose as today's news.
                arrived = self._now if memory.read_before else dated.moment or self._now
                if mark in fresh and not day:
                    arrivals.append(min(dated.moment or arrived, self._now))
                    self._new_today |= arrived.date() == today
                day = day or arrived.date()
                whole = replace(entry, text=texts.get(mark, entry.text))
                self.delivery.append(as_article(whole, dated, day, self.source.origin, self.name))
            days.append((entry, day or today))
        memory.remember(days)
        if arrivals and memory.read_before:  # whatever the dates say, the silence ends now
            arrivals[arrivals.index(max(arrivals))] = self._now
        memory.arrivals = with_arrivals(memory.arrivals, arrivals)

    def _is_usable(self, entry: Entry) -> bool:
        parts = (entry.title, entry.text, entry.id, entry.link, *entry.topics, *entry.details.values())
        if sum(len(part.encode(errors="replace")) for part in parts) > MAX_ITEM_BYTES:
            self.memory.note = f"has an item, {entry.title[:_NAME_CHARS]!r}, that {TOO_LARGE}"
            return False
        return bool(entry.title or entry.text)

    async def _fetch_pages(self, fetcher: Fetcher, entries: list[Entry], fresh: dict[str, Entry]) -> dict[str, str]:
        """Full texts by mark. An entry whose page fails keeps its teaser, and is tried again at the next polls."""
        from tldr_assets.sources.feeds.fulltext import full_text

        attempts, self.memory.page_attempts = self.memory.page_attempts, {}
        uses = Counter(entry.link.partition("#")[0] for entry in entries)  # a shared page is no one entry's article
        texts, faults = {}, set()

        async def fetch_page(mark: str, entry: Entry) -> None:
            try:
                page = await fetcher.get(entry.link)
                kind = page.headers.get("Content-Type", "")
                texts[mark] = await self._aside(
                    partial(full_text, page.body, kind, entry.text, keep_teaser=mark in attempts)
                )
            except InputError as error:
                faults.add(str(error))
                if (made := attempts.get(mark, 0) + (not isinstance(error, OutOfTimeError))) < _PAGE_ATTEMPTS:
                    self.memory.page_attempts[mark] = made

        linked = {marks(entry)[0]: entry for entry in entries if entry.link and uses[entry.link.partition("#")[0]] == 1}
        await asyncio.gather(*(fetch_page(mark, linked[mark]) for mark in linked if mark in fresh or mark in attempts))
        if faults:
            self.memory.note = f"gave only a teaser for an item whose page {min(faults)}"
        return texts

    async def _aside(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._parsers, work)
