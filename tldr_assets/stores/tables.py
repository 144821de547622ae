"""What every store of tables does."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Protocol

import polars as pl

from tldr_assets.tables.table import Table

# A table that isn't daily is stored as if it had this one day.
UNDATED = date.min


class TableStore(Protocol):
    def fingerprints(self, table: Table) -> dict[date, str]:
        """Every stored day, with the fingerprint that it was written with; empty if that is in doubt."""

    def read(self, table: Table, days: Sequence[date], columns: Sequence[str] | None = None) -> pl.DataFrame:
        """The rows of those days that are stored, in the order of the table's key."""

    def write(self, table: Table, frames: Mapping[date, pl.DataFrame], fingerprints: Mapping[date, str]) -> None:
        """Replace each day, atomically, with its frame, which conforms to the table and may be empty."""


class ServerStore(TableStore, Protocol):
    """A store that any project could be pointed at. `str()` says where it is, without a secret."""

    def claim(self) -> str:
        """The token that its project last left there; empty if there is none."""

    def replace_claim(self, old: str, new: str) -> bool:
        """Atomically, and only if the token is still `old`."""
