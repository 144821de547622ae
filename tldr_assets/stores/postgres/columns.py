"""Polars types as Postgres types, and their values as the text that COPY carries, exactly and in both directions."""

from collections.abc import Callable
from typing import Any

import polars as pl
from polars.datatypes import DataTypeClass

from tldr_assets.errors import TableError
from tldr_assets.stores.flat import as_json

DataType = pl.DataType | DataTypeClass

_SCALARS: dict[Any, str] = {
    pl.String: "text",
    pl.Boolean: "boolean",
    pl.Int8: "smallint",
    pl.Int16: "smallint",
    pl.Int32: "integer",
    pl.Int64: "bigint",
    pl.UInt8: "smallint",
    pl.UInt16: "integer",
    pl.UInt32: "bigint",
    pl.UInt64: "numeric",
    pl.Float32: "real",
    pl.Float64: "double precision",
    pl.Date: "date",
    pl.Datetime: "timestamp with time zone",
    pl.Binary: "bytea",
}

# Postgres can't hold NUL in text. It is stored behind U+FDD0, which Unicode keeps free for such uses.
_PLAIN, _ESCAPED = ["\0", "\ufdd0"], ["\ufdd00", "\ufdd01"]


def sql_type(dtype: DataType) -> str:
    """A list of text, numbers or truth values is an array; anything else that nests is JSON."""
    if _is_array(dtype):
        return f"{sql_type(_inner(dtype))}[]"
    if dtype.is_nested():
        return "jsonb"
    if name := _SCALARS.get(dtype.base_type()):
        return name
    raise TableError(f"Postgres has no type for {dtype}")


def to_copy(name: str, dtype: DataType) -> pl.Expr:
    """The column as it should be written to CSV."""
    value = _in_text(pl.col(name), dtype, lambda text: text.str.replace_many(_PLAIN, _ESCAPED))
    if _is_array(dtype):
        item = pl.element().cast(pl.String)
        if _inner(dtype) == pl.String:
            item = '"' + item.str.replace_many(["\\", '"'], ["\\\\", '\\"']) + '"'
        value = "{" + value.list.eval(item.fill_null("NULL")).list.join(",") + "}"
    elif dtype.is_nested():
        value = as_json(value)
    elif dtype == pl.Binary:
        value = "\\x" + value.bin.encode("hex")
    elif dtype == pl.Datetime:
        value = value.dt.convert_time_zone("UTC").dt.to_string("%Y-%m-%d %H:%M:%S%.6f+00")
    return value.alias(name)


def selection(dtype: DataType) -> str:
    """SQL that gives the column `{}` in a form that no setting of the server changes."""
    if _is_array(dtype):
        return "to_json({}::text[])"
    if dtype == pl.Date:
        return "{} - date '1970-01-01'"
    if dtype == pl.Datetime:
        return "(extract(epoch from {}) * 1000000)::bigint"
    return "encode({}, 'hex')" if dtype == pl.Binary else "{}::text"


def from_copy(name: str, dtype: DataType) -> pl.Expr:
    """The column, from the text of its `selection`."""
    value = pl.col(name)
    if _is_array(dtype):
        value = value.str.json_decode(pl.List(pl.String)).list.eval(_parse(pl.element(), _inner(dtype)))
    else:
        value = value.str.json_decode(dtype) if dtype.is_nested() else _parse(value, dtype)
    return _in_text(value, dtype, lambda text: text.str.replace_many(_ESCAPED, _PLAIN)).alias(name)


def _parse(text: pl.Expr, dtype: DataType) -> pl.Expr:
    if dtype == pl.Boolean:
        return text == "true"
    if dtype == pl.Binary:
        return text.str.decode("hex")
    if dtype == pl.Datetime:
        return text.cast(pl.Int64).cast(pl.Datetime("us", "UTC")).cast(dtype)
    return (text.cast(pl.Int32) if dtype == pl.Date else text).cast(dtype)


def _in_text(value: pl.Expr, dtype: DataType, change: Callable[[pl.Expr], pl.Expr]) -> pl.Expr:
    """The value with every string in it changed, at any depth."""
    if isinstance(dtype, pl.List):
        return value.list.eval(_in_text(pl.element(), dtype.inner, change))
    if isinstance(dtype, pl.Struct):
        fields = (_in_text(value.struct.field(each.name), each.dtype, change).alias(each.name) for each in dtype.fields)
        return pl.when(value.is_not_null()).then(pl.struct(fields))
    return change(value) if dtype == pl.String else value


def _is_array(dtype: DataType) -> bool:
    return isinstance(dtype, pl.List) and (dtype.inner.is_numeric() or dtype.inner in (pl.String, pl.Boolean))


def _inner(dtype: Any) -> DataType:
    inner: DataType = dtype.inner
    return inner
