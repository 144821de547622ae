"""Tables as one Parquet file per day."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

import polars as pl

from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_frame, write_frame
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.table import Table

_MARKERS = "fingerprints/"


class ParquetStore:
    """A day is `tables/TABLE/DAY.parquet`.

    Its fingerprint is in the name of an empty marker file, so that one listing tells what is stale. The marker goes
    before a write and returns after it: a day whose write was cut short has none, and one written by two runs at
    once has two. Either way it counts as stale.
    """

    def __init__(self, files: Files) -> None:
        self._files = files

    def fingerprints(self, table: Table) -> dict[date, str]:
        stems, markers = [], defaultdict(list)
        for name in self._files.names(_name(table, "")):
            stem, _, ending = name.removeprefix(_MARKERS).partition(".")
            if name.startswith(_MARKERS):
                markers[stem].append(ending)
            elif ending == "parquet" and (stem == "all" or len(stem) == len("2025-03-10")):
                stems.append(stem)
        return {_day(stem): markers[stem][0] if len(markers[stem]) == 1 else "" for stem in stems}

    def read(self, table: Table, days: Sequence[date], columns: Sequence[str] | None = None) -> pl.DataFrame:
        empty = table.empty().select(columns or pl.all())
        names = [_name(table, f"{_stem(day)}.parquet") for day in sorted(set(days))]
        frames = self._files.each(lambda name: read_frame(self._files, name, columns), names)
        # A day written by an earlier release may lack a column until it is rebuilt.
        stored = pl.concat([empty, *(frame for frame in frames if frame is not None)], how="diagonal_relaxed")
        return stored if table.open and not columns else stored.select(empty.columns)

    def write(self, table: Table, frames: Mapping[date, pl.DataFrame], fingerprints: Mapping[date, str]) -> None:
        markers = self._files.names(_name(table, _MARKERS))

        def write_day(day: date) -> None:
            stem = _stem(day)
            self._unmark(table, day, markers)
            write_frame(self._files, _name(table, f"{stem}.parquet"), frames[day])
            self._files.write(_name(table, f"{_MARKERS}{stem}.{fingerprints[day]}"), b"")

        self._files.each(write_day, frames)

    def doubt(self, table: Table, day: date) -> None:
        """Make the day stale until it is next written."""
        self._unmark(table, day, self._files.names(_name(table, _MARKERS)))

    def _unmark(self, table: Table, day: date, markers: Sequence[str]) -> None:
        start = f"{_stem(day)}."
        for name in markers:
            if name.startswith(start):
                self._files.delete(_name(table, _MARKERS + name))


def _name(table: Table, name: str) -> str:
    return f"tables/{table.name}/{name}"


def _stem(day: date) -> str:
    return "all" if day == UNDATED else day.isoformat()


def _day(stem: str) -> date:
    return UNDATED if stem == "all" else date.fromisoformat(stem)
