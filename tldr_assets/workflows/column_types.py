"""Giving a file's columns their types, without losing what was written."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from difflib import get_close_matches

import polars as pl

from tldr_assets.errors import InputError, SettingsError
from tldr_assets.settings.endpoints import FileSource
from tldr_assets.sources.records import field_name

_NAMES: dict[str, pl.DataType] = {
    **{f"{kind}{bits}".lower(): getattr(pl, f"{kind}{bits}")() for kind in ("Int", "UInt") for bits in (8, 16, 32, 64)},
    **dict.fromkeys(["str", "string", "object", "utf8", "category"], pl.String()),
    **dict.fromkeys(["int", "long"], pl.Int64()),
    **dict.fromkeys(["float", "float64", "double"], pl.Float64()),
    **dict.fromkeys(["bool", "boolean"], pl.Boolean()),
    **dict.fromkeys(["datetime", "datetime64", "timestamp", "date64"], pl.Datetime("us")),
    "float32": pl.Float32(),
    "date": pl.Date(),
}
_TRUTH = {"true": True, "false": False}
_SAMPLE = 100
# A postcode, a phone number, or an id too long for a float to hold.
_ONLY_LOOKS_NUMERIC = r"^\s*(\+|-?0\d|-?\d{16,}\s*$)"


def asked_types(source: FileSource, columns: Sequence[str]) -> dict[str, pl.DataType]:
    """`dtype` is one name for all, a name for each column in order, or names by column."""
    given = source.dtype or {}
    if isinstance(given, str):
        given = dict.fromkeys(columns, given)
    elif isinstance(given, tuple):
        described = columns if len(given) == len(columns) else source.kept
        if len(given) != len(described):
            raise SettingsError(f"dtype lists {len(given)} types for {len(columns)} columns")
        given = dict(zip(described, given, strict=True))
    return {column_named(column, columns): _type_named(name) for column, name in given.items()}


def column_named(name: str, columns: Sequence[str]) -> str:
    alike = [column for column in columns if field_name(column) == field_name(name)]
    if name in columns or len(alike) == 1:
        return name if name in columns else alike[0]
    nearest = get_close_matches(name, columns, n=1)
    hint = f"did you mean {nearest[0]}?" if nearest else f"its columns are {', '.join(columns)[:300]}"
    raise InputError(f"has no column {name}; {hint}")


def with_types(frame: pl.DataFrame, asked: Mapping[str, pl.DataType], *, guess: bool, comma: bool) -> pl.DataFrame:
    """With `guess`, other columns become numbers or booleans if every value is one. `comma` is the decimal mark."""

    def typed(column: pl.Series) -> pl.Series:
        if column.name in asked:
            return _converted(column, asked[column.name], comma)
        return _guessed(column, comma) if guess else column

    if not frame.width or not (asked or guess):
        return frame
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return pl.DataFrame(list(pool.map(typed, frame)))


def _type_named(name: str) -> pl.DataType:
    if dtype := _NAMES.get(name.strip().lower().partition("[")[0]):
        return dtype
    raise SettingsError(f"dtype {name} is not one of {', '.join(_NAMES)}")


def _guessed(text: pl.Series, comma: bool) -> pl.Series:
    if text.null_count() == len(text):
        return text
    sample = (text.drop_nulls() if text.has_nulls() else text).head(_SAMPLE)
    for dtype in (pl.Int64(), pl.Float64(), pl.Boolean()):
        if _parsed(sample, dtype, comma).has_nulls():
            continue
        if (parsed := _parsed(text, dtype, comma)).null_count() == text.null_count():
            return text if dtype.is_numeric() and _only_looks_numeric(text, parsed) else parsed
    return text


def _only_looks_numeric(text: pl.Series, parsed: pl.Series) -> bool:
    if parsed.dtype.is_integer():  # all but a few values can be passed over at a glance
        return bool(text.filter((text < "1") & (text != "0")).str.contains(r"^\s*(\+|-?0\d)").any())
    return bool(text.filter((text < "1") | (parsed >= 1e15)).str.contains(_ONLY_LOOKS_NUMERIC).any())


def _parsed(text: pl.Series, dtype: pl.DataType, comma: bool) -> pl.Series:
    """Null where a value isn't of the type."""
    if dtype.is_numeric():
        # The marks change places, so that 1.234 isn't taken for a fraction where the comma makes fractions.
        parsed = (text.str.replace_many([",", "."], [".", ","]) if comma else text).cast(dtype, strict=False)
        if parsed.null_count() == text.null_count():
            return parsed
        plain = text.str.strip_chars().str.replace_all("\N{MINUS SIGN}", "-", literal=True)
        return parsed if plain.equals(text) else _parsed(plain, dtype, comma)
    text = text.str.strip_chars()
    if dtype == pl.Boolean:
        return text.str.to_lowercase().replace_strict(_TRUTH, default=None, return_dtype=pl.Boolean)
    # Only with the year first is the order of day and month beyond doubt.
    dated = text.set(~text.str.contains(r"^\d{4}").fill_null(False), None)
    try:
        moments = dated.str.to_datetime(strict=False, time_unit="us")
    except pl.exceptions.PolarsError:
        moments = dated.str.to_datetime(strict=False, time_unit="us", time_zone="UTC", format="%+")
    return moments.dt.date() if dtype == pl.Date else moments


def _converted(column: pl.Series, dtype: pl.DataType, comma: bool) -> pl.Series:
    if column.dtype == dtype:
        return column
    if column.dtype == pl.String and dtype == pl.Boolean:
        column = column.replace({"1": "true", "0": "false"})
    result = _parsed(column, dtype, comma) if column.dtype == pl.String else column.cast(dtype, strict=False)
    lost = result.is_null() & column.is_not_null()
    if column.dtype.is_float() and dtype.is_integer():
        lost |= (result != column).fill_null(False)
    if lost.any():
        form = " (write dates as YYYY-MM-DD)" if dtype.is_temporal() else ""
        raise InputError(f"has {column.filter(lost)[0]!r} in {column.name}, which is not {dtype.base_type()}{form}")
    return result
