"""How a release is declared."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl
import polars.selectors as cs

from tldr_assets.errors import TableError
from tldr_assets.tables.table import Table

# Postgres cuts names at 63 characters, and a table is loaded as `NAME_YYYYMMDD_new`.
_LONGEST_NAME = 50


@dataclass(frozen=True)
class Release:
    """Tables that are built together for a date, and go live together."""

    name: str
    tables: tuple[Table, ...]
    may_be_empty: tuple[Table, ...] = ()

    def __post_init__(self) -> None:
        for table in self.tables:
            if table.daily or not table.key or len(table.name) > _LONGEST_NAME:
                raise TableError(f"To be released, {table.name} needs daily=False, a key and a shorter name than 51")

    def conform(self, frames: Mapping[Table, pl.DataFrame]) -> dict[Table, pl.DataFrame]:
        """The frames as they are stored, if all of them are fit to publish."""
        if odd := sorted(table.name for table in set(frames) ^ set(self.tables)):
            raise TableError(f"{self.name} is published with exactly its own tables; see {', '.join(odd)}")
        conformed = {table: table.conform(frames[table]) for table in self.tables}
        for table, frame in conformed.items():
            if frame.is_empty() and table not in self.may_be_empty:
                raise TableError(f"{table.name} has no rows, so {self.name} was not published")
            # MySQL can't hold these, and in Postgres NaN would top every ranking.
            if bad := [column.name for column in frame.select(cs.float()) if not column.is_finite().all()]:
                raise TableError(f"{table.name} has NaN or infinity in {', '.join(bad)}; an unknown value is null")
        return conformed
