"""Trying a request on the past."""

from dataclasses import dataclass
from datetime import date
from functools import cache

import polars as pl
from threadpoolctl import threadpool_limits

from tldr_assets.briefing.entries import compose_entries
from tldr_assets.briefing.matching import embed_requests
from tldr_assets.briefing.matching.window import with_one_vocabulary
from tldr_assets.briefing.prose.article import Article
from tldr_assets.errors import NotFoundError
from tldr_assets.project.build import Build
from tldr_assets.project.citations import choose, plain
from tldr_assets.project.edits import rulings_up_to
from tldr_assets.project.fingerprints import window
from tldr_assets.project.folder import Project
from tldr_assets.project.matching import match, stored_inputs
from tldr_assets.project.reading import Day, day_range
from tldr_assets.settings.readers import Request
from tldr_assets.tables.features import TERMS
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.stories import REPORT_ENTRIES

_USUAL_DAYS = 30
# Memory holds this many days and their look-back, however long the range.
_DAYS_AT_ONCE = 31


@dataclass(frozen=True)
class TriedEntry:
    day: date
    request: str
    story_id: str
    content_id: str
    headline: str
    status: str
    why: str
    source: str
    url: str | None


@dataclass(frozen=True)
class Backtest:
    """The reader's reports as they would have been, against those that are stored. Entries are oldest first."""

    reader: str
    request: Request
    is_new: bool
    days: tuple[date, ...]
    gained: tuple[TriedEntry, ...]
    lost: tuple[TriedEntry, ...]
    kept: tuple[TriedEntry, ...]  # under this request, and in the reader's report before too


def backtest(
    project: Project, request: Request, *, reader: str | None = None, start: Day = None, end: Day = None
) -> Backtest:
    """The request replaces the reader's one of that title, or is added. The reader may be new too. Nothing is written.

    Without `start`, it covers the last 30 built days.
    """
    readers = {one.name: one for one in project.roster.readers}
    if not reader or plain(reader) in map(plain, readers):
        reader = choose(reader, readers, "reader")
    titles = [one.title for one in readers[reader].requests] if reader in readers else []
    if plain(request.title) in map(plain, titles):
        request = request.model_copy(update={"title": choose(request.title, titles, "request")})

    first, last = day_range(start, end)
    days = [day for day in Build(project).days_with_input(REPORT_ENTRIES) if first <= day <= last]
    if not (days := days if start else days[-_USUAL_DAYS:]):
        raise NotFoundError(f"No day{' in that range' if start or end else ''} is built; run `tldr-assets run` first")

    position = [*titles, request.title].index(request.title) + 1
    row = {"day": days[0], "reader": reader, "request": request.title, "position": position}
    written = pl.DataFrame([row | request.model_dump(mode="json", exclude={"title"})])
    trial = _Trial(REQUESTS.typed(embed_requests(written, project.encoder)))
    # One request makes products too small to share out, and the idle threads would spin.
    with threadpool_limits(1, "blas"):
        for at in range(0, len(days), _DAYS_AT_ONCE):
            trial.run(Build(project), days[at : at + _DAYS_AT_ONCE])
    is_new = request.title not in titles
    return Backtest(reader, request, is_new, tuple(days), tuple(trial.gained), tuple(trial.lost), tuple(trial.kept))


class _Trial:
    def __init__(self, request: pl.DataFrame) -> None:
        self._request = request
        self._own = pl.col("reader") == request["reader"].item()
        self._tried = pl.col("request") == request["request"].item()
        self._matches: dict[date, pl.DataFrame] = {}
        self.gained: list[TriedEntry] = []
        self.lost: list[TriedEntry] = []
        self.kept: list[TriedEntry] = []

    def run(self, build: Build, days: list[date]) -> None:
        span = sorted({at for day in days for at in window(day, build.settings)})
        terms = with_one_vocabulary(build.project.read(TERMS, span)).rechunk()
        read = cache(Article)
        for day in span:
            if day not in self._matches:
                self._matches[day] = build.read(MATCHES, [day]).filter(self._own)
        for day in days:
            request, seen = self._request.with_columns(day=day), window(day, build.settings)
            rows = slice(terms["day"].search_sorted(seen[0], "left"), terms["day"].search_sorted(day, "right"))
            given = {"requests": request, "terms": terms[rows]}
            found = match(build, day, stored_inputs(build, MATCHES, day, given), read_only=True)
            self._matches[day] = self._matches[day].filter(~self._tried).vstack(found)
            given = {
                "requests": build.read(REQUESTS, [day]).filter(self._own, ~self._tried).vstack(request),
                "matches": pl.concat(self._matches[at] for at in seen),
            }
            after = compose_entries(
                day,
                **stored_inputs(build, REPORT_ENTRIES, day, given),
                settings=build.settings.entries.model_copy(update={"in_full": 0}),  # summaries aren't compared
                edits=[edit for edit in rulings_up_to(build, day) if edit.reader == request["reader"].item()],
                read=read,
            )
            self._compare(build.read(REPORT_ENTRIES, [day]).filter(self._own), after, build.read(CONTENT, [day]))

    def _compare(self, before: pl.DataFrame, after: pl.DataFrame, content: pl.DataFrame) -> None:
        def among(entries: pl.DataFrame) -> pl.Expr:
            return pl.col("story_id").is_in(entries["story_id"].implode())

        for into, entries in (
            (self.gained, after.filter(~among(before))),
            (self.lost, before.filter(~among(after))),
            (self.kept, after.filter(among(before), self._tried)),
        ):
            described = entries.join(
                content.select("content_id", "source", "url"), on="content_id", maintain_order="left"
            )
            into.extend(TriedEntry(*row) for row in described.select(TriedEntry.__annotations__.keys()).rows())
