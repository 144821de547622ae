"""How often each page was read, from the monthly (`pageview_complete`) or hourly dumps."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import polars as pl

from tldr_assets.sources.wikimedia.chunks import DumpError, read_chunks, to_lines
from tldr_assets.sources.wikimedia.sitelinks import Mapper

# Wikimedia's own files have the odd broken line, from a title with a space or a line break in it.
_BROKEN_AT_MOST = 0.001
_WIKIPEDIA = r"^[a-z-]+(?:\.m|\.zero|\.wikipedia)?$"


def read_pageviews(path: Path, *, mapper: Mapper = map) -> Iterator[pl.DataFrame]:
    chunks = read_chunks(path)
    if not (first := next(chunks, b"")).strip():
        raise DumpError("is empty")
    yield from mapper(parse_pageviews, chain([first], chunks))


def parse_pageviews(chunk: bytes) -> pl.DataFrame:
    """`wiki, title, views` for each line about a Wikipedia. A page has a line for each way of reaching it."""

    def number(field: int) -> pl.Expr:
        return pl.col(f"field_{field}").cast(pl.UInt32, strict=False)

    lines = to_lines(chunk)
    # Hourly: domain, title, views, 0. Monthly: wiki, title, page id (in some years left out), access, views, by day.
    hourly = pl.when(pl.col("field_4").is_null() & number(3).is_not_null()).then(number(2))
    monthly = pl.when(pl.col("field_4").is_not_null()).then(pl.coalesce(number(4), number(3)))
    rows = (
        lines.str.splitn(" ", 6)
        .struct.unnest()
        .select(wiki="field_0", title="field_1", views=pl.coalesce(hourly, monthly).cast(pl.Int64))
    )
    broken = rows["views"].is_null()
    if broken.sum() > _BROKEN_AT_MOST * len(lines) or (broken.any() and broken[-1] and not chunk.endswith(b"\n")):
        raise DumpError(f"is truncated, corrupt or not a pageview dump: see the line {lines.filter(broken)[0][:80]!r}")
    title = pl.col("title")
    unquoted = title.str.slice(1, title.str.len_chars().clip(2) - 2).str.replace_many(['\\"', "\\\\"], ['"', "\\"])
    quoted = title.str.starts_with('"') & title.str.ends_with('"') & title.str.contains("\\", literal=True)
    return rows.filter(pl.col("views").is_not_null(), pl.col("wiki").str.contains(_WIKIPEDIA)).select(
        pl.col("wiki").str.splitn(".", 2).struct[0].replace("be-x-old", "be-tarask").alias("wiki"),
        pl.when(quoted).then(unquoted).otherwise(title).str.replace_all("_", " ", literal=True).alias("title"),
        "views",
    )
