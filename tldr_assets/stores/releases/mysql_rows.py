"""Frames as MySQL's column types and rows. Lists and structs are JSON text."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from tldr_assets.stores.flat import as_json
from tldr_assets.stores.releases.sql import quoted
from tldr_assets.tables.table import Table

# Well below the smallest `max_allowed_packet` that servers come with.
_BYTES_PER_INSERT = 1 << 20
_TYPES = {
    pl.Boolean: "BOOLEAN",
    pl.Int8: "TINYINT",
    pl.Int16: "SMALLINT",
    pl.Int32: "INT",
    pl.UInt64: "BIGINT UNSIGNED",
    pl.Date: "DATE",
    pl.Datetime: "DATETIME(6)",
    pl.Binary: "LONGBLOB",
}


def definition(table: Table, frame: pl.DataFrame) -> str:
    columns = (f"{quoted(column.name)} {_type(column, column.name in table.key)}" for column in frame)
    return f"{', '.join(columns)}, PRIMARY KEY ({', '.join(map(quoted, table.key))})"


def row_literals(frame: pl.DataFrame) -> Iterator[str]:
    """`(1,2),(3,4)`, enough for one INSERT at a time."""
    cells = pl.concat_str(
        (_literal(name, dtype).fill_null("NULL") for name, dtype in frame.schema.items()), separator=","
    )
    rows = frame.select(row="(" + cells + ")")
    inserts = rows.group_by(
        insert=pl.col("row").str.len_bytes().cast(pl.Int64).cum_sum() // _BYTES_PER_INSERT, maintain_order=True
    )
    yield from inserts.agg(pl.col("row").str.join(","))["row"]


def from_rows(rows: Sequence[tuple[Any, ...]], schema: pl.Schema) -> pl.DataFrame:
    def column(name: str, values: Sequence[Any]) -> pl.Series:
        if (dtype := schema[name]).is_nested():
            return pl.Series(name, values, pl.String).str.json_decode(dtype)
        return pl.Series(name, values).cast(dtype)

    return pl.DataFrame([column(name, values) for name, values in zip(schema, zip(*rows, strict=True), strict=True)])


def _type(column: pl.Series, in_key: bool) -> str:
    if known := _TYPES.get(column.dtype.base_type()):
        return known
    if column.dtype.is_numeric():
        # FLOAT is sent back with only six digits.
        return "BIGINT" if column.dtype.is_integer() else "DOUBLE"
    # An index holds about 750 characters in all, so a key's column is no wider than it needs to be.
    return f"VARCHAR({column.cast(pl.String).str.len_chars().max() or 1!s})" if in_key else "LONGTEXT"


def _literal(name: str, dtype: pl.DataType) -> pl.Expr:
    """Text is written in hexadecimal, which leaves nothing to escape."""
    value = pl.col(name)
    if dtype.is_numeric() or dtype == pl.Boolean:
        return (value.cast(pl.Float64) if dtype.is_float() else value).cast(pl.String)
    if dtype == pl.Binary:
        return "X'" + value.bin.encode("hex") + "'"
    if dtype.is_temporal():
        return value.dt.to_string("'%F'" if dtype == pl.Date else "'%F %T%.6f'")
    if dtype.is_nested():
        value = as_json(value)
    return "_utf8mb4 X'" + value.cast(pl.String).str.encode("hex") + "'"
