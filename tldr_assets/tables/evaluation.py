"""How well the reports agree with the evaluation keys."""

import polars as pl

from tldr_assets.tables.table import READER, REQUEST, Column, Table

COUNTS = ("found", "extra", "missed")
MEASURES = ("precision", "recall", "f1", "ndcg", "selection", "focus", "reduction")

EVALUATION = Table(
    "evaluation",
    grain="request that has keys, on a day that has an article named by a key",
    key=("reader", "request"),
    columns=(
        READER,
        REQUEST,
        Column("found", pl.Int32, "Relevant articles that a key wants."),
        Column("extra", pl.Int32, "Relevant articles that no key wants."),
        Column("missed", pl.Int32, "Articles that a key wants, but that weren't relevant."),
        Column("precision", pl.Float64, "The share of the relevant articles that were wanted."),
        Column("recall", pl.Float64, "The share of the wanted articles that were relevant."),
        Column("f1", pl.Float64, "Their harmonic mean."),
        Column("ndcg", pl.Float64, "nDCG@10 of the ranking, with the keys' scores as gains."),
        Column("selection", pl.Float64, "How near the scores are to the keys', over found, extra and missed articles."),
        Column("focus", pl.Float64, "How near in meaning the summaries are to the keys' texts; 0 for a missed story."),
        Column("reduction", pl.Float64, "The mean share of an article's characters that its summary leaves out."),
    ),
)
