"""Stored tables for notebooks and exports."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path

import polars as pl

from tldr_assets.errors import TableError
from tldr_assets.project.folder import Project
from tldr_assets.project.own_steps import table_of
from tldr_assets.project.releases import read_live
from tldr_assets.tables import release_of
from tldr_assets.tables.table import Table

Day = date | str | None

_DAYS_PER_BATCH = 16


def load(table: str, start: Day = None, end: Day = None, *, home: str | Path | None = None) -> pl.DataFrame:
    """A table's stored days from `start` through `end`, or all of them; of a released table, the live version.

    The project is the one at `home`, else at `TLDR_ASSETS_HOME`, else in the current folder.
    """
    project = Project(home)
    declared = table_of(project, table)
    if release_of(declared):
        return read_live(project, declared)
    return project.read(declared, stored_days(project, declared, start, end))


def stored_days(project: Project, table: Table, start: Day = None, end: Day = None) -> list[date]:
    first, last = day_range(start, end)
    days = project.fingerprints(table)
    return sorted(day for day in days if not table.daily or first <= day <= last)


def in_batches(days: Sequence[date]) -> Iterator[Sequence[date]]:
    """A few days at a time, for work whose memory must not grow with the history."""
    return (days[at : at + _DAYS_PER_BATCH] for at in range(0, len(days), _DAYS_PER_BATCH))


def day_range(start: Day, end: Day) -> tuple[date, date]:
    first, last = _as_date(start or date.min), _as_date(end or date.max)
    if first > last:
        raise TableError(f"The first day, {first}, is after the last, {last}")
    return first, last


def _as_date(day: date | str) -> date:
    if isinstance(day, date):
        return day.date() if isinstance(day, datetime) else day
    try:
        return date(*map(int, day.split("-")))
    except (TypeError, ValueError):
        raise TableError(f"{day!r} is not a day; write it as YYYY-MM-DD") from None
