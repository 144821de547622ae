"""What is computed once for each article."""

import polars as pl

from tldr_assets.tables.table import CONTENT_ID, INSTANT, TEXTS, VECTOR, Column, Table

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

_FOUND = pl.Struct(
    dict.fromkeys(("content_id", "title", "source", "url"), pl.String)
    | {"published_at": INSTANT, "opening": pl.String, "wording": pl.UInt64, "length": pl.Int32}
)

SEARCH_INDEX = Table(
    "search_index",
    grain="day with articles",
    key=(),
    columns=(
        Column(
            "articles", pl.List(_FOUND), "What a result shows of each, in the index's order, and a hash of its text."
        ),
        Column("model", pl.String, "A hash of the model that made the vectors."),
        Column("term_hashes", pl.Binary, "The day's stems by XXH3, sorted: little-endian uint64."),
        Column("term_starts", pl.Binary, "Where each stem's uses start in the next two columns: int32."),
        Column("term_rows", pl.Binary, "Which article each use is in: int32."),
        Column("term_counts", pl.Binary, "How often it has the stem: uint8."),
        Column("index", pl.Binary, "A FAISS inner-product index, as `faiss.serialize_index` writes it."),
    ),
)
