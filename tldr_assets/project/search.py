"""Searching a project's stored articles."""

import threading
import time
from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from tldr_assets.briefing.search import HITS, best_articles, query_for_text, query_like
from tldr_assets.briefing.search_index import DayIndex
from tldr_assets.errors import InputError, NotFoundError
from tldr_assets.project.folder import Project
from tldr_assets.project.reading import Day, day_range
from tldr_assets.sources.devices import choose_device
from tldr_assets.tables.features import SEARCH_INDEX
from tldr_assets.tables.intake import CONTENT

LONGEST_QUERY = 10_000
# Listing the days takes a millisecond on a disk but much longer on S3, where it is therefore done less often.
_SHARE_SPENT_LISTING = 0.1
_DAYS_OF_TEXT_HELD = 8


class Searcher:
    """Loads a day's index when it is first needed, and again when it has been rebuilt. Threads may share one."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._turn = threading.Lock()
        self._stored: dict[date, str] = {}
        self._loaded: dict[date, DayIndex | None] = {}
        self._models: set[str] = set()
        self._next_listing = 0.0
        self._content = lru_cache(_DAYS_OF_TEXT_HELD)(lambda day: project.read(CONTENT, [day.day]))

    def search(
        self,
        text: str = "",
        *,
        like: str | None = None,
        start: Day = None,
        end: Day = None,
        sources: str | Iterable[str] = (),
        limit: int = 10,
    ) -> pl.DataFrame:
        """The best articles for the text, or those most like the article with the id or URL `like`."""
        if bool(text.strip()) == bool(like):
            raise InputError("Give either some text to search for, or an article to find more like")
        if len(text) > LONGEST_QUERY or limit < 1:
            raise InputError(f"A search takes at most {LONGEST_QUERY:,} characters, and a limit of 1 or more")
        days, wanted = (
            self._days(start, end),
            self._known([sources] if isinstance(sources, str) else sources, start, end),
        )
        if like:
            return best_articles(query_like(*self._find(like), days), days, wanted, limit)
        if not days:
            return pl.DataFrame(schema=HITS)
        text = text.encode(errors="replace").decode()  # a terminal can pass bytes that aren't text
        return best_articles(query_for_text(text, self._project.encoder), days, wanted, limit)

    def article(self, content_id: str) -> dict[str, Any]:
        """The row of `content` with this id or URL."""
        day, row = self._find(content_id)
        for article in self._content(day).filter(content_id=day.articles["content_id"][row]).iter_rows(named=True):
            return dict(article)
        raise NotFoundError(f"The article {content_id!r} is no longer stored")

    def sources(self, start: Day = None, end: Day = None) -> list[str]:
        """Every source, the one with the most articles first."""
        named = pl.concat([CONTENT.empty()["source"], *(day.articles["source"] for day in self._days(start, end))])
        counts = named.drop_nulls().value_counts()
        return counts.sort("count", "source", descending=[True, False])["source"].to_list()

    def days_of_another_model(self, start: Day = None, end: Day = None) -> list[date]:
        """These are searched by words alone until a run has embedded them again."""
        return [day.day for day in self._days(start, end) if day.model != self._project.encoder.identity]

    def _find(self, name: str) -> tuple[DayIndex, int]:
        for day in reversed(self._days()):
            if (row := day.row_of.get(name.strip())) is not None:
                return day, row
        raise NotFoundError(f"No stored article has the id or URL {name!r}")

    def _known(self, sources: Iterable[str], start: Day, end: Day) -> set[str]:
        """A misspelt source must not pass for one that had nothing to say."""
        wanted = {source.strip().casefold(): source for source in sources}
        for name, given in wanted.items():
            if not any(name in day.rows_from for days in ((start, end), ()) for day in self._days(*days)):
                spelled = {source.casefold(): source for source in self.sources()}
                nearest = [key for key in spelled if name in key] or get_close_matches(name, spelled) or [*spelled]
                hint = f" Try {', '.join(spelled[key] for key in nearest[:5])}." if nearest else ""
                raise NotFoundError(f"No stored article is from {given!r}.{hint}")
        return set(wanted)

    def _days(self, start: Day = None, end: Day = None) -> list[DayIndex]:
        first, last = day_range(start, end)
        with self._turn:
            if (began := time.monotonic()) >= self._next_listing:
                stored = self._project.fingerprints(SEARCH_INDEX)
                self._next_listing = began + (time.monotonic() - began) / _SHARE_SPENT_LISTING
                current = {day for day, fingerprint in stored.items() if fingerprint == self._stored.get(day) != ""}
                self._loaded = {day: index for day, index in self._loaded.items() if day in current}
                self._stored = dict(sorted(stored.items()))
            indexes = (self._index(day) for day in self._stored if first <= day <= last)
            return [index for index in indexes if index]

    def _index(self, day: date) -> DayIndex | None:
        if day not in self._loaded:
            row = self._project.read(SEARCH_INDEX, [day])
            device = choose_device(self._project.settings.device)
            self._loaded[day] = index = DayIndex(row, device) if row.height else None
            if index and index.model not in self._models:
                # The settings may have chosen another model since the project was opened.
                self._project = Project(self._project.home) if self._models else self._project
                self._models.add(index.model)
        return self._loaded[day]


def search(
    text: str = "",
    *,
    like: str | None = None,
    start: Day = None,
    end: Day = None,
    sources: str | Iterable[str] = (),
    limit: int = 10,
    home: str | Path | None = None,
) -> pl.DataFrame:
    """The stored articles that best match the text, or are most like the one with the id or URL `like`, best first.

    The project is found as by `load`. Its index stays in memory for the next search.
    """
    project = Project(home)
    searcher = _searcher(project.home, project.settings.lake, project.settings.embeddings, project.settings.device)
    return searcher.search(text, like=like, start=start, end=end, sources=sources, limit=limit)


@lru_cache(1)
def _searcher(home: Path, *settings: object) -> Searcher:
    return Searcher(Project(home))
