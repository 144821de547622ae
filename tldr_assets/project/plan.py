"""Deciding what to build, and cutting it into runs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from tldr_assets.project.build import Build
from tldr_assets.project.fingerprints import EMPTY
from tldr_assets.project.vectors import map_basis
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.map import MAP_MODEL, UMAP_COORDS
from tldr_assets.tables.report import REPORT

MAP_TABLES = frozenset({MAP_MODEL.name, UMAP_COORDS.name})
REFIT_TAG = "tldr/refit_map"

# A run costs about as much as this many days of empty partitions.
_SHORT_GAP = timedelta(days=7)
# A run holds its days in memory.
_ITEMS_PER_RUN = 10_000
_DAYS_PER_RUN = timedelta(days=120)
_FEW_RUNS = 2
_REFIT_AT_GROWTH = 10

Work = Mapping[date, Collection[str]]


@dataclass(frozen=True)
class Run:
    first: date
    last: date
    tables: frozenset[str]


def days_between(first: date, last: date) -> list[date]:
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]


def map_is_due(build: Build, corpus: Iterable[date]) -> bool:
    """Whether the map is missing, was fitted with other settings, or was fitted on a tenth of those days' items."""
    corpus_size = build.items_on(corpus)
    if build.stored(MAP_MODEL).get(UNDATED, EMPTY) in (EMPTY, ""):
        return corpus_size > 0
    fit = build.project.read(MAP_MODEL, [UNDATED], ["corpus_size", "fitted_with"])
    fitted_on, fitted_with = fit.row(0)
    if fitted_with != map_basis(build):
        return True
    return bool(corpus_size >= _REFIT_AT_GROWTH * fitted_on)


def find_stale(build: Build) -> dict[date, set[str]]:
    """For each day, the tables that are missing or stale. A stale undated table goes with the days that use it."""
    recipes = build.recipes
    days = set(build.landed).union(*(build.days_with_input(r.table) for r in recipes.values() if r.table.daily))
    expected = {MAP_MODEL.name: {UNDATED: "due"} if map_is_due(build, days) else build.stored(MAP_MODEL)}
    stale: dict[date, set[str]] = defaultdict(set)
    for name, recipe in recipes.items():
        table = recipe.table
        if name not in expected:
            own_days = days if table.daily else [UNDATED]
            expected[name] = build.fingerprints(table, own_days, lambda given: expected[given.name])
        stored = build.stored(table)
        for day, fingerprint in expected[name].items():
            if stored.get(day, EMPTY) != fingerprint:
                stale[day].add(name)

    if build.project.roster.readers:
        on_disk = build.project.reports.days()
        for day in build.landed:
            if day.isoformat() not in on_disk and build.request_versions.requests_on([day]).height:
                stale[day].add(REPORT.name)

    undated = stale.pop(UNDATED, set())
    for tables in stale.values():
        tables |= {given.name for name in tables for given in recipes[name].inputs} & undated
    return dict(stale)


def cut_into_runs(work: Work, build: Build) -> Iterator[Run]:
    """Ranges, oldest first, that span short gaps and hold a bounded number of items."""
    run: Run | None = None
    for day in sorted(day for day, tables in work.items() if tables):
        if run and _fits(run, day, build):
            run = Run(run.first, day, run.tables.union(work[day]))
            continue
        if run:
            yield run
        run = Run(day, day, frozenset(work[day]))
    if run:
        yield run


def latest_first(work: Work, build: Build) -> Work:
    """The part of the work that the latest report needs, if it would otherwise wait long; else nothing.

    A feed's first fetch can reach back years. That report looks back on days that themselves look back, and no further.
    """
    start = max(work, default=date.max) - timedelta(2 * build.settings.look_back_days)
    earlier = list(cut_into_runs({day: tables for day, tables in work.items() if day < start}, build))
    is_long = len(earlier) > _FEW_RUNS or any(run.last - run.first > _DAYS_PER_RUN / 2 for run in earlier)
    return {day: tables for day, tables in work.items() if day >= start} if is_long else {}


def _fits(run: Run, day: date, build: Build) -> bool:
    if day - run.last > _SHORT_GAP or day - run.first >= _DAYS_PER_RUN:
        return False
    return build.items_on(days_between(run.first, day)) <= _ITEMS_PER_RUN
