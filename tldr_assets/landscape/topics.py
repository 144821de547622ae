"""Which topics articles have, and how each topic moves from day to day."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, timedelta
from math import copysign, log, sqrt

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import Encoder, to_matrix
from tldr_assets.landscape.taxonomy import NEWS_TAXONOMY
from tldr_assets.settings.topics import TopicSettings
from tldr_assets.tables.topics import CONTENT_TOPICS, OTHER, TOPIC_METRICS

TRAILING_DAYS = 7

_ARTICLE = ("day", "content_id")
_SMALL_WORDS = {"a", "an", "and", "at", "for", "in", "of", "on", "or", "the", "to"}
_ACRONYMS = {"ai", "covid", "eu", "gdp", "it", "nato", "opec", "tv", "uk", "un", "us", "usa"}
# What publishing tools fill in when the author chose no topic.
_PLACEHOLDERS = {"", "none", "null", "n/a", "uncategorised", "uncategorized"}


def assign_topics(
    content: pl.DataFrame, embeddings: pl.DataFrame, encoder: Encoder, settings: TopicSettings
) -> pl.DataFrame:
    """Rows of `content_topics`: an article's own topics if it has any, else the nearest in the taxonomy."""
    taxonomy = settings.taxonomy or NEWS_TAXONOMY
    own = _own_topics(content, taxonomy)
    rest = embeddings.join(content, on=_ARTICLE, how="semi").join(own, on=_ARTICLE, how="anti")
    if rest.is_empty():
        return own
    return CONTENT_TOPICS.conform(pl.concat([own, _nearest_topics(rest, taxonomy, encoder, settings.min_similarity)]))


def _own_topics(content: pl.DataFrame, taxonomy: Mapping[str, str]) -> pl.DataFrame:
    given = content.select(*_ARTICLE, topic="source_topics").explode("topic").drop_nulls("topic")
    # A spelling depends on the label alone, not on the labels beside it, so a topic has one name on every day.
    known = {_plain(name).removesuffix("s"): name for name in taxonomy}
    spellings = {
        label: known.get(plain.removesuffix("s")) or _title_case(plain)
        for label in given["topic"].unique()
        if (plain := _plain(label)) not in _PLACEHOLDERS
    }
    named = given.with_columns(pl.col("topic").replace_strict(spellings, default=None, return_dtype=pl.String))
    return CONTENT_TOPICS.conform(
        named.drop_nulls("topic").unique().with_columns(assigned_by=pl.lit("source"), similarity=None)
    )


def _plain(label: str) -> str:
    folded = unicodedata.normalize("NFKC", label).casefold()
    return " ".join(re.sub(r"[-_]|^\s*#", " ", folded).replace("&", " and ").split())


def _title_case(plain: str) -> str:
    title = " ".join(
        word.upper() if word in _ACRONYMS else word if word in _SMALL_WORDS else word.capitalize()
        for word in plain.split()
    )
    return title[0].upper() + title[1:]


def _nearest_topics(
    embeddings: pl.DataFrame, taxonomy: Mapping[str, str], encoder: Encoder, min_similarity: float
) -> pl.DataFrame:
    # One vector can't be near both rockets and fossils, so each part of a description has its own.
    parts = [(name, part.strip()) for name in sorted(taxonomy) for part in taxonomy[name].strip(";").split(";")]
    names = [name for name, _ in parts]
    topics = encoder.encode([f"{name}: {part}" for name, part in parts])
    # Unlike a BLAS product, einsum gives an article the same last digits however many others there are.
    similarities = np.einsum("ad,td->at", to_matrix(embeddings["vector"]), topics)
    nearest = embeddings.select(
        *_ARTICLE,
        topic=pl.Series(names).gather(similarities.argmax(axis=1)),
        assigned_by=pl.lit("taxonomy"),
        similarity=pl.Series(similarities.max(axis=1), dtype=pl.Float64),
    )
    return nearest.with_columns(
        topic=pl.when(pl.col("similarity") >= min_similarity).then("topic").otherwise(pl.lit(OTHER))
    )


def measure_topics(day: date, *, content_topics: pl.DataFrame, content: pl.DataFrame) -> pl.DataFrame:
    """The day's rows of `topic_metrics`. Both frames hold the day and whichever trailing days there are."""
    labelled = content_topics.filter(pl.col("day").is_between(day - timedelta(TRAILING_DAYS), day)).join(
        content.select(*_ARTICLE, "source", original=pl.col("reprint_of").is_null()), on=_ARTICLE
    )
    today = labelled.filter(pl.col("day") == day)
    if today.is_empty():
        return TOPIC_METRICS.empty()
    earlier = labelled.filter(pl.col("day") < day, "original")
    metrics = today.group_by("topic").agg(
        articles=pl.len(),
        originals=pl.col("original").sum(),
        share=pl.len() / today.n_unique("content_id"),
        sources=pl.col("source").n_unique(),
        source_diversity=pl.col("source").unique_counts().sort().entropy(base=2).abs(),
    )
    if earlier.is_empty():
        return TOPIC_METRICS.conform(metrics.with_columns(day=day, expected=None, burst=None))

    total, earlier_total = today.filter("original").n_unique("content_id"), earlier.n_unique(_ARTICLE)
    before = dict(earlier["topic"].value_counts().iter_rows())
    counts = [(count, before.get(topic, 0)) for topic, count in metrics.select("topic", "originals").iter_rows()]
    return TOPIC_METRICS.conform(
        metrics.with_columns(
            day=day,
            expected=pl.Series([total * then / earlier_total for _, then in counts]),
            burst=pl.Series([_burst(now, total, then, earlier_total) for now, then in counts]),
        )
    )


def _burst(now: int, total: int, then: int, earlier_total: int) -> float:
    """How far a topic's share moved: the signed root of a G-test with Yates's correction, which reads as a z-score.

    Comparing shares keeps a busy day from lifting every topic. Unlike a z-score over daily counts, the test needs no
    variance, so it stays finite for a new topic and modest when either side has few articles.
    """
    everything, on_topic = total + earlier_total, now + then
    cells = [
        (sign, row * column / everything)
        for sign, row, column in (
            (1, total, on_topic),
            (-1, total, everything - on_topic),
            (-1, earlier_total, on_topic),
            (1, earlier_total, everything - on_topic),
        )
    ]
    excess = now - total * on_topic / everything
    if abs(excess) <= 0.5:
        return 0.0
    excess -= copysign(0.5, excess)
    g = 2 * sum((even + sign * excess) * log(1 + sign * excess / even) for sign, even in cells)
    return copysign(sqrt(max(g, 0)), excess)
