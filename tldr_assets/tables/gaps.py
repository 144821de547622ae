"""The release of article recommendations. `language` and `normalized_rank` are as in Wikimedia's own recommender."""

import polars as pl

from tldr_assets.tables.release import Release
from tldr_assets.tables.table import Column, Table

_ITEM = Column("wikidata_id", pl.Int32, "The subject's Wikidata item, without its Q.")
_SOURCE = Column("source_id", pl.Int32, "The `language` that has the article.")
_TARGET = Column("target_id", pl.Int32, "The `language` that lacks it.")

LANGUAGE = Table(
    "language",
    "Wikipedia that is in a pair",
    ("id",),
    (
        Column("id", pl.Int32, "Its number, kept from one version to the next."),
        Column("code", pl.String, "As in `en`."),
    ),
    role="warehouse",
    daily=False,
)
NORMALIZED_RANK = Table(
    "normalized_rank",
    "pair of languages and article that the source has and the target lacks",
    ("target_id", "source_id", "wikidata_id"),
    (
        _ITEM,
        Column("normalized_rank", pl.Float64, "Its predicted rank by views in the target, from 0 to 1 (most read)."),
        _SOURCE,
        _TARGET,
    ),
    role="warehouse",
    daily=False,
)
LANGUAGE_PAIR = Table(
    "language_pair",
    "pair of languages",
    ("target_id", "source_id"),
    (
        _SOURCE,
        _TARGET,
        Column("dump_date", pl.Date, "The date of the dumps that it was ranked from."),
        Column("missing", pl.Int32, "How many articles the source has and the target lacks."),
        Column("shared", pl.Int32, "How many both have; the model learns from these."),
        Column("spearman", pl.Float64, "The model's rank correlation with real views, on held-out articles."),
    ),
    role="warehouse",
    daily=False,
)
WIKIPEDIA_ARTICLE = Table(
    "wikipedia_article",
    "article of a Wikipedia that is in a pair",
    ("language_id", "wikidata_id"),
    (
        Column("language_id", pl.Int32, "Its `language`."),
        _ITEM,
        Column("title", pl.String, "Its title there."),
        Column("sitelink_count", pl.Int32, "How many Wikipedias have an article on the subject."),
    ),
    role="warehouse",
    daily=False,
)

GAPS = Release("gaps", (LANGUAGE, NORMALIZED_RANK, LANGUAGE_PAIR, WIKIPEDIA_ARTICLE), may_be_empty=(NORMALIZED_RANK,))
