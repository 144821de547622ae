"""The landing area: every version of every item, on its day, and what was refused.

    landing/days/DAY/items-SUM-COUNT.parquet        written once, never changed
    landing/days/DAY/refused-SUM-ORIGIN.parquet     replaced when the origin is read again

SUM adds up the hashes of a file's rows. So one listing gives each day's version, and that version is the same
however the rows were split among files.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

import polars as pl

from tldr_assets.digest import digest
from tldr_assets.sources.records import Refusal
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_frame, write_frame
from tldr_assets.tables.intake import RAW_CONTENT, REFUSALS
from tldr_assets.tables.table import Table

Kind = Literal["items", "refused"]

# What is kept beside each row to recognise the item when it comes again.
LANDED_SCHEMA = pl.Schema(
    [
        *RAW_CONTENT.schema.items(),
        ("given_source", pl.String),
        *((name, pl.UInt64) for name in ("key", "item", "version")),
    ]
)
_DAYS = "landing/days"


@dataclass(frozen=True)
class LandedDay:
    version: str
    items: int  # revisions count too


class Segment(NamedTuple):
    """One file of one day."""

    day: date
    kind: str
    total: int
    detail: str

    @property
    def name(self) -> str:
        return f"{_DAYS}/{self.day}/{self.kind}-{self.total:016x}-{self.detail}.parquet"


class Landing:
    """Any number of readers may work beside the one collector."""

    def __init__(self, files: Files) -> None:
        self.files = files

    def days(self) -> dict[date, LandedDay]:
        """The days that have items, in order."""
        totals: dict[date, int] = defaultdict(int)
        items: dict[date, int] = defaultdict(int)
        for segment in self.segments():
            totals[segment.day] += segment.total
            if segment.kind == "items":
                items[segment.day] += int(segment.detail)
        return {day: LandedDay(f"{totals[day] % 2**64:016x}", count) for day, count in items.items()}

    def read(self, days: Iterable[date]) -> pl.DataFrame:
        return RAW_CONTENT.conform(self._read(RAW_CONTENT, "items", days))

    def refusals(self, days: Iterable[date]) -> pl.DataFrame:
        # While an origin's refusals are being replaced, the old and the new stand side by side.
        return REFUSALS.conform(self._read(REFUSALS, "refused", days).unique(REFUSALS.stored_key, keep="first"))

    def segments(self, day: date | None = None) -> list[Segment]:
        found = []
        for name in self.files.names(f"{_DAYS}/{day}" if day else _DAYS):
            folder, _, file = name.rpartition("/")
            match file.removesuffix(".parquet").split("-"):
                case ["items" | "refused" as kind, total, detail] if file.endswith(".parquet") and detail.isalnum():
                    found.append(Segment(day or date.fromisoformat(folder), kind, int(total, 16), detail))
        return found

    def add_items(self, day: date, rows: pl.DataFrame) -> Segment:
        """Land rows of LANDED_SCHEMA, all or none."""
        return self._write(Segment(day, "items", sum(rows["version"]) % 2**64, str(rows.height)), rows)

    def add_refusals(self, day: date, origin: str, refusals: Sequence[Refusal]) -> Segment:
        # The origin is left out of the sum, so that renaming a file rebuilds nothing.
        total = sum(int(digest(each.place, each.cause, each.raw, each.items), 16) for each in refusals) % 2**64
        rows = [(day, each.origin, each.place, each.cause, each.raw, each.items) for each in refusals]
        frame = pl.DataFrame(rows, schema=REFUSALS.schema, orient="row")
        return self._write(Segment(day, "refused", total, digest(origin)), frame)

    def refusals_in(self, segment: Segment) -> list[Refusal]:
        frame = read_frame(self.files, segment.name)
        return [] if frame is None else [Refusal(*row) for row in frame.drop("day").iter_rows()]

    def _write(self, segment: Segment, rows: pl.DataFrame) -> Segment:
        write_frame(self.files, segment.name, rows, durable=True)
        return segment

    def _read(self, table: Table, kind: Kind, days: Iterable[date]) -> pl.DataFrame:
        wanted = set(days)
        listed = self.segments(next(iter(wanted)) if len(wanted) == 1 else None)
        names = [each.name for each in listed if each.kind == kind and each.day in wanted]
        frames = self.files.each(lambda name: read_frame(self.files, name, table.schema.names()), names)
        return pl.concat([table.empty(), *(frame for frame in frames if frame is not None)])
