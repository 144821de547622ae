"""Frames in the forms that CSV and JSON can hold."""

import polars as pl
import polars.selectors as cs


def as_json(value: pl.Expr) -> pl.Expr:
    """Null stays null. Polars encodes only structs, so the value goes into one and is cut out again."""
    return pl.when(value.is_not_null()).then(pl.struct(v=value).struct.json_encode().str.slice(5).str.head(-1))


def for_json(frame: pl.LazyFrame) -> pl.LazyFrame:
    return frame.with_columns(
        cs.binary().bin.encode("base64"), cs.datetime(time_zone="*").dt.to_string("%+"), cs.duration().dt.to_string()
    )


def for_csv(frame: pl.LazyFrame, *, inert: bool = True) -> pl.LazyFrame:
    """Lists and objects become JSON. A spreadsheet would run a cell that starts like a formula, unless it is inert."""
    nested = [name for name, dtype in frame.collect_schema().items() if dtype.is_nested()]
    if inert:
        frame = frame.with_columns(cs.string().str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}"))
    return for_json(frame).with_columns(as_json(pl.col(name)).alias(name) for name in nested)
