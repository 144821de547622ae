"""Frames in the forms that CSV and JSON can hold."""

import polars as pl
import polars.selectors as cs


def for_json(frame: pl.LazyFrame) -> pl.LazyFrame:
    return frame.with_columns(
        cs.binary().bin.encode("base64"), cs.datetime(time_zone="*").dt.to_string("%+"), cs.duration().dt.to_string()
    )


def for_csv(frame: pl.LazyFrame, *, inert: bool = True) -> pl.LazyFrame:
    """Lists and objects become JSON. A spreadsheet would run a cell that starts like a formula, unless it is inert."""
    nested = [name for name, dtype in frame.collect_schema().items() if dtype.is_nested()]
    as_json = (
        pl.struct(v=name).struct.json_encode().str.slice(len('{"v":')).str.head(-1).alias(name) for name in nested
    )
    if inert:
        frame = frame.with_columns(cs.string().str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}"))
    return for_json(frame).with_columns(as_json)
