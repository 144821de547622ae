"""What is computed once for each article."""

import polars as pl

from tldr_assets.tables.table import CONTENT_ID, TEXTS, VECTOR, Column, Table

EMBEDDINGS = Table(
    "embeddings",
    grain="article",
    key=("content_id",),
    columns=(
        CONTENT_ID,
        Column("vector", VECTOR, "The meaning of the title and opening, at unit length."),
        Column("digest", pl.String, "A hash of the model and the text that it read, so that none is embedded twice."),
        Column("model", pl.String, "A hash of the model. Vectors are comparable only where it is the same."),
    ),
)

TERMS = Table(
    "terms",
    grain="article",
    key=("content_id",),
    columns=(
        CONTENT_ID,
        Column("terms", TEXTS, "The distinct stems in the title and text, without stop words, in order of first use."),
        Column("counts", pl.List(pl.Int32), "How often each occurs."),
    ),
)

SEARCH_INDEX = Table(
    "search_index",
    grain="day with articles",
    key=(),
    columns=(
        Column("content_ids", TEXTS, "The articles, in the index's order."),
        Column("index", pl.Binary, "A FAISS inner-product index, as `faiss.serialize_index` writes it."),
    ),
)
