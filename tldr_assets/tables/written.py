"""Summaries written by a language model, where one is configured."""

import polars as pl

from tldr_assets.tables.table import READER, STORY_ID, Column, Table

WRITTEN_SUMMARIES = Table(
    "written_summaries",
    grain="full entry that a model was asked to summarise",
    key=("reader", "story_id"),
    columns=(
        READER,
        STORY_ID,
        Column("content_id", pl.String, "The article that the model read."),
        Column("text", pl.String, "The summary. Null unless it passed the check; the quoted sentences then stand."),
        Column("model", pl.String, "The model's name, for the label."),
        Column("outcome", pl.String, "`written`, `rejected` by the check against the article, or `failed`."),
        Column("cause", pl.String, "Why it was rejected, or how the model failed."),
        Column("reply", pl.String, "What the model said, unchecked. Never shown to a reader."),
        Column("digest", pl.String, "A hash of the model and the prompt, so that none is sent twice."),
    ),
)
