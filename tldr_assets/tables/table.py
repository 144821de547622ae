"""How a table is declared."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import polars as pl

from tldr_assets.errors import TableError

Role = Literal["lake", "warehouse", "graph"]

INSTANT = pl.Datetime("us", "UTC")
TEXTS = pl.List(pl.String)
VECTOR = pl.List(pl.Float32)


class Column(NamedTuple):
    name: str
    dtype: pl.DataType | type[pl.DataType]
    description: str

    @property
    def type_name(self) -> str:
        if isinstance(self.dtype, pl.List):
            return f"List({self.dtype.inner.base_type()})"
        return str(self.dtype.base_type())


DAY = Column("day", pl.Date, "The partition: a date in the project's time zone.")
CONTENT_ID = Column("content_id", pl.String, "The article.")
STORY_ID = Column("story_id", pl.String, "The story: one event on one day.")
READER = Column("reader", pl.String, "The reader's name.")
REQUEST = Column("request", pl.String, "The request's title.")


@dataclass(frozen=True)
class Table:
    """A daily table also has `day`, as its first column and the first part of its key."""

    name: str
    grain: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    role: Role = "lake"
    daily: bool = True
    open: bool = False  # a user's own: it has whatever columns they give it, and its rows keep their order

    @cached_property
    def stored_columns(self) -> tuple[Column, ...]:
        return (DAY, *self.columns) if self.daily else self.columns

    @cached_property
    def stored_key(self) -> tuple[str, ...]:
        return (DAY.name, *self.key) if self.daily else self.key

    @cached_property
    def schema(self) -> pl.Schema:
        return pl.Schema({column.name: column.dtype for column in self.stored_columns})

    @cached_property
    def _no_rows(self) -> pl.DataFrame:
        return pl.DataFrame(schema=self.schema)

    def empty(self) -> pl.DataFrame:
        return self._no_rows.clone()

    def typed(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The declared columns, with their types."""
        if frame.schema == self.schema or self.open:
            return frame
        if missing := [name for name in self.schema if name not in frame.columns]:
            raise TableError(f"{self.name} lacks the columns {', '.join(missing)}")
        try:
            return frame.select(pl.col(name).cast(dtype) for name, dtype in self.schema.items())
        except pl.exceptions.PolarsError as error:
            raise TableError(f"{self.name} has a value of the wrong type: {error}") from error

    def conform(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame as it is stored: typed, and sorted by a key that is unique and never null.

        Because of the sort, tables with one row per article line up row by row.
        """
        if self.open:
            return frame.sort(self.stored_key, maintain_order=True)
        stored = self.typed(frame).sort(self.stored_key)
        # Sorted, repeats are neighbours, so even a very long table needs no hash table.
        repeated = pl.all_horizontal(pl.all() == pl.all().shift())
        bad = stored.select(self.stored_key).filter(repeated | pl.any_horizontal(pl.all().is_null()))
        if bad.height:
            raise TableError(f"{self.name} has a repeated or missing key: {bad.row(0, named=True)}")
        return stored

    def bad_keys(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The keys that occur more than once or have a null part."""
        keys = frame.select(self.stored_key)
        return keys.filter(keys.is_duplicated() | pl.any_horizontal(pl.all().is_null()))
