"""What the day's articles are about."""

import polars as pl

from tldr_assets.tables.table import CONTENT_ID, Column, Table

OTHER = "Other"

_TOPIC = Column("topic", pl.String, "The topic's name.")

CONTENT_TOPICS = Table(
    "content_topics",
    grain="article and topic",
    key=("content_id", "topic"),
    columns=(
        CONTENT_ID,
        _TOPIC,
        Column("assigned_by", pl.String, "`source` if the input gave it, else `taxonomy`."),
        Column("similarity", pl.Float64, "The article's closeness to the nearest taxonomy topic; null for a source's."),
    ),
)

TOPIC_METRICS = Table(
    "topic_metrics",
    grain="topic",
    key=("topic",),
    role="warehouse",
    columns=(
        _TOPIC,
        Column("articles", pl.Int32, "The day's articles on the topic, reprints included."),
        Column("originals", pl.Int32, "The same without reprints."),
        Column("share", pl.Float64, "Their share of the day's articles."),
        Column("sources", pl.Int32, "How many outlets they came from."),
        Column("source_diversity", pl.Float64, "The Shannon entropy of those outlets, in bits."),
        Column("expected", pl.Float64, "The originals that its share of the trailing days predicts; null without any."),
        Column("burst", pl.Float64, "Standard deviations above that expectation; null without trailing days."),
    ),
)
