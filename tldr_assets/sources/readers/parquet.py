"""Parquet, a few rows at a time."""

from collections.abc import Iterator

import polars as pl

from tldr_assets.sources.records import InputFile, Record, Refusal, Shape, checked, unreadable_as


def read_parquet(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    with file.open() as stream:
        try:
            batches = pl.scan_parquet(stream).collect_batches(chunk_size=1000)
            for number, row in enumerate((row for batch in batches for row in batch.iter_rows(named=True)), 1):
                yield checked(file.origin, f"row {number}", row, "")
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, OverflowError) as error:
            raise unreadable_as("Parquet", error) from error
