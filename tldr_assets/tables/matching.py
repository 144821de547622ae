"""What readers asked for, and the articles that answer it."""

import polars as pl

from tldr_assets.tables.table import CONTENT_ID, READER, REQUEST, TEXTS, VECTOR, Column, Table

REQUESTS = Table(
    "requests",
    grain="request in force on a day with input",
    key=("reader", "request"),
    columns=(
        READER,
        REQUEST,
        Column("position", pl.Int32, "Its place among the reader's requests, from 1."),
        Column("text", pl.String, "What the reader wants to know."),
        Column("require", TEXTS, "Whole words that an article must all have."),
        Column("exclude", TEXTS, "Whole words that rule an article out."),
        Column("vector", VECTOR, "The request's meaning, at unit length."),
        Column("model", pl.String, "A hash of the model that made the vector."),
        Column("query", pl.String, "The title and text, less labels, phrases of asking and what is refused."),
        Column("words", TEXTS, "The words searched for, as written, one for each stem."),
        Column("terms", TEXTS, "Their stems."),
        Column("weights", pl.List(pl.Float32), "How much of the request's meaning each word carries, up to 1."),
        Column("sides", pl.List(pl.Int8), "Where both sides are needed (`Floods in Norland`), each word's: 1, 2 or 0."),
        Column("is_list", pl.Boolean, "Whether it lists subjects, any of which will do."),
        Column("is_outline", pl.Boolean, "Whether it names so many aspects of its subject that no article has all."),
        Column("breadth", pl.Float64, "From 0 for a particular subject to 1 for a whole section, such as sport."),
    ),
)

MATCHES = Table(
    "matches",
    grain="request and article: every relevant one, and at least the day's ten best",
    key=("reader", "request", "content_id"),
    role="warehouse",
    columns=(
        READER,
        REQUEST,
        CONTENT_ID,
        Column("score", pl.Float64, "The fused score; higher is better."),
        Column("relevant", pl.Boolean, "Whether the article answers the request."),
        Column("margin", pl.Float64, "The score less the request's cut; comparable between requests."),
        Column("blocked_by", pl.String, "The `require` or `exclude` rule that the article fails, in words."),
        Column("why", pl.String, "The terms, names or graph path that matched, in words."),
    ),
)
