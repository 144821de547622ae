"""Names: those that the user knows of, and those found in articles."""

import polars as pl

from tldr_assets.tables.table import CONTENT_ID, TEXTS, Column, Table

LINK = pl.Struct({"type": pl.String, "target_id": pl.String, "text": pl.String})

REFERENCE_KNOWLEDGE = Table(
    "reference_knowledge",
    grain="name that the user knows of",
    key=("reference_id",),
    daily=False,
    columns=(
        Column("reference_id", pl.String, "Stable for a name and type."),
        Column("name", pl.String, "The preferred spelling."),
        Column("type", pl.String, "PERSON, ORG, GPE, LOC, FAC, KEYWORD or any other."),
        Column("aliases", TEXTS, "Other spellings."),
        Column("links", pl.List(LINK), "Outgoing relationships: their type, target and description."),
    ),
)

MENTIONS = Table(
    "mentions",
    grain="name in an article",
    key=("content_id", "text"),
    columns=(
        CONTENT_ID,
        Column("text", pl.String, "The name as written."),
        Column("type", pl.String, "An OntoNotes type (PERSON, ORG, GPE, LOC, FAC, ...) or the reference's own."),
        Column("count", pl.Int32, "How often it occurs."),
        Column("reference_id", pl.String, "The reference knowledge that it refers to, if any."),
    ),
)
