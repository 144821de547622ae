"""The reports themselves."""

import polars as pl

from tldr_assets.tables.table import READER, Column, Table

REPORT = Table(
    "report",
    grain="reader",
    key=("reader",),
    columns=(
        READER,
        Column("file_stem", pl.String, "The name of its files in `reports/DAY/`, without the extension."),
        Column("entries", pl.Int32, "How many stories it tells."),
        Column("document", pl.String, "The report as JSON, from which every format is rendered."),
    ),
)
