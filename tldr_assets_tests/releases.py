"""A small release whose every row says which publication it came from."""

from datetime import date

import polars as pl

from tldr_assets.tables.release import Release
from tldr_assets.tables.table import Column, Table

JAN, FEB, MAR = (date(2025, month, 1) for month in (1, 2, 3))
_CODE, _MARK = Column("code", pl.String, ""), Column("mark", pl.Int32, "")
_RANK_COLUMNS = (_CODE, Column("item", pl.Int64, ""), Column("score", pl.Float64, ""), _MARK)
RANKS = Table("ranks", "language and item", ("code", "item"), _RANK_COLUMNS, daily=False)
TONGUES = Table("tongues", "language", ("code",), (_CODE, _MARK), daily=False)
RANKED = Release("ranked", (RANKS, TONGUES))


def edition(mark):
    ranks = pl.DataFrame({"code": ["de", "fr"] * 50, "item": range(100)}).with_columns(score=pl.col("item") / 7)
    frames = {RANKS: ranks, TONGUES: pl.DataFrame({"code": ["de", "fr"]})}
    return {table: table.typed(frame.with_columns(mark=mark)) for table, frame in frames.items()}
