"""One run's view of a project."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Literal

import polars as pl

from tldr_assets.errors import StoreError
from tldr_assets.project.collecting import collect_files
from tldr_assets.project.fingerprints import EMPTY, Lookup, fingerprints_of
from tldr_assets.project.folder import Project
from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.project.own_steps import recipes_of
from tldr_assets.project.request_history import RequestVersions
from tldr_assets.project.vectors import in_current_space
from tldr_assets.sources.collect import Collected
from tldr_assets.sources.health import HealthDay, HealthLog
from tldr_assets.sources.landing import LandedDay
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.map import MAP_MODEL
from tldr_assets.tables.matching import REQUESTS
from tldr_assets.tables.table import Table

_NO_ITEMS = LandedDay("no items", 0)


class Build:
    """Reads and writes tables with their fingerprints, holding what it has seen so that each day is read once.

    That is sound only while no other process writes, so writers hold the project's `build` lock.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.settings = project.settings
        self.remembered: dict[object, object] = {}  # for `once_per_build`
        self._fingerprints: dict[str, dict[date, str]] = {}
        self._frames: dict[tuple[str, date], pl.DataFrame] = {}

    @cached_property
    def recipes(self) -> Mapping[str, Recipe]:
        return recipes_of(self.project)

    @cached_property
    def landed(self) -> dict[date, LandedDay]:
        """The days with input, in order: those with items, and those whose sources' health is itself news."""
        quiet = {day: _NO_ITEMS for day, health in self.health.items() if health.report_due}
        return dict(sorted((quiet | self.project.landing.days()).items()))

    @cached_property
    def health(self) -> dict[date, HealthDay]:
        return HealthLog(self.project.lake).days()

    @cached_property
    def request_versions(self) -> RequestVersions:
        return self.apply_requests_to([])

    def apply_requests_to(self, days: Collection[date]) -> RequestVersions:
        """Record the requests as they now stand, for the latest built day on and for these days."""
        with self.project.lock("state"):
            return self.project.request_history.record(self.project.roster, self.days_with_input(REQUESTS), days)

    def collect(self) -> Collected:
        collected = collect_files(self.project)
        for listing in ("landed", "health"):
            vars(self).pop(listing, None)
        self.remembered.clear()
        return collected

    def landed_version(self, day: date) -> str:
        return self.landed[day].version if day in self.landed else EMPTY

    def items_on(self, days: Iterable[date]) -> int:
        return sum(self.landed[day].items for day in days if day in self.landed)

    def stored(self, table: Table) -> dict[date, str]:
        """The stored days and their fingerprints."""
        if table.name not in self._fingerprints:
            self._fingerprints[table.name] = self.project.fingerprints(table)
        return self._fingerprints[table.name]

    def days_with_input(self, table: Table) -> list[date]:
        return sorted(day for day, fingerprint in self.stored(table).items() if fingerprint != EMPTY)

    def current_days(self, table: Table) -> list[date]:
        """The days with input that match the settings and the stored inputs."""
        current = self.fingerprints(table, self.days_with_input(table), self.stored)
        return [day for day, fingerprint in current.items() if self.stored(table)[day] == fingerprint]

    def fingerprints(self, table: Table, days: Collection[date], of: Lookup) -> dict[date, str]:
        recipe = self.recipes[table.name]
        return fingerprints_of(recipe, {day: recipe.outside(self, day) for day in days}, self.settings, of)

    def read(self, table: Table, days: Sequence[date]) -> pl.DataFrame:
        stored = [day for day in sorted(days) if self.stored(table).get(day, EMPTY) != EMPTY]
        if unread := [day for day in stored if (table.name, day) not in self._frames]:
            rows = in_current_space(self, table, self.project.read(table, unread))
            self._hold(table, split_days(rows, unread))
        how: Literal["diagonal_relaxed", "vertical"] = "diagonal_relaxed" if table.open else "vertical"
        return pl.concat([table.empty(), *(self._frames[table.name, day] for day in stored)], how=how)

    def require_built(self, table: Table, days: Collection[date]) -> None:
        """An input that was never built must not pass for a quiet day."""
        needed = [day for day in days if day in self.landed]
        for day in needed if table.daily else [UNDATED] * bool(self.items_on(needed)):
            if self.stored(table).get(day, EMPTY) == EMPTY:
                when = f" for {day}" if table.daily else ""
                raise StoreError(f"{table.name} has not been built{when}; materialize it first")

    def write(self, table: Table, frame: pl.DataFrame, days: Sequence[date]) -> None:
        """Replace each of the days, those without rows included."""
        frames = split_days(table.conform(frame), days)
        if table is MAP_MODEL:  # its points must stay put, so it goes by its fit and not by its inputs
            fingerprints = {UNDATED: frame["map_version"][0] if frame.height else EMPTY}
        else:
            fingerprints = self.fingerprints(table, days, self.stored)
        self.project.store(table.role).write(table, frames, fingerprints)
        self.stored(table).update(fingerprints)
        self._hold(table, frames)

    def _hold(self, table: Table, frames: Mapping[date, pl.DataFrame]) -> None:
        self._frames.update({(table.name, day): frame for day, frame in frames.items()})


def split_days(frame: pl.DataFrame, days: Sequence[date]) -> dict[date, pl.DataFrame]:
    """A frame for each of the days, and for no other."""
    if list(days) == [UNDATED]:
        return {UNDATED: frame}
    parts = {day: part for (day,), part in frame.partition_by("day", as_dict=True).items()}
    if outside := parts.keys() - set(days):
        raise StoreError(f"Rows for {min(outside)} are outside the days being written")
    return {day: parts.get(day, frame.clear()) for day in days}
