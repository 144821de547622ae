"""Articles as they landed, and once cleaned."""

import polars as pl

from tldr_assets.tables.table import CONTENT_ID, INSTANT, TEXTS, Column, Table

_ARTICLE = (
    Column("external_id", pl.String, "The input's own id, as text."),
    Column("title", pl.String, "The headline; empty if the input has none."),
    Column("text", pl.String, "The body; empty if the input has only a title."),
    Column("url", pl.String, "The link, as given."),
    Column("source", pl.String, "The outlet: as given, else the link's host, else the file's name."),
    Column("published_at", INSTANT, "When it was published; null if the input gives no believable date."),
    Column("date_note", pl.String, "Why a given date was set aside, such as one in the future."),
    Column("source_topics", TEXTS, "The source's own topics or categories."),
    Column("metadata", pl.String, "The input's other fields, as a JSON object."),
)

RAW_CONTENT = Table(
    "raw_content",
    grain="landed version of an item",
    key=("content_id", "revision"),
    columns=(
        CONTENT_ID,
        Column("revision", pl.Int32, "1 for the first version seen, then counting up."),
        *_ARTICLE,
        Column("origin", pl.String, "The file or source that it came from."),
        Column("first_seen_at", INSTANT, "When this version landed."),
    ),
)

REFUSALS = Table(
    "refusals",
    grain="item or file that could not be read",
    key=("origin", "place"),
    columns=(
        Column("origin", pl.String, "The file or source."),
        Column("place", pl.String, "Where in it, such as `line 12`; empty for the whole file."),
        Column("cause", pl.String, "What is wrong."),
        Column("raw", pl.String, "What was refused, as it stood."),
        Column("items", pl.Int64, "1, or in the row that sums up a file's refusals past the first 1,000, how many."),
    ),
)

CONTENT = Table(
    "content",
    grain="article, reprints included",
    key=("content_id",),
    columns=(
        CONTENT_ID,
        *_ARTICLE,
        Column("revisions", pl.Int32, "How many versions landed; this row is the latest."),
        Column("reprint_of", pl.String, "The day's first article with the same text; null for that one."),
    ),
)
