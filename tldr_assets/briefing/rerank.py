"""A second opinion on each request's best matches, from a model that reads request and article together."""

from collections.abc import Callable
from functools import cache

import polars as pl

from tldr_assets.briefing.embed import full_text

# How well a text answers a request, on any scale.
Judge = Callable[[str, str], float]

_REQUEST = ("day", "reader", "request")
_JUDGED = 20


def rerank(matches: pl.DataFrame, requests: pl.DataFrame, content: pl.DataFrame, judge: Judge) -> pl.DataFrame:
    """The matches, with the scores of each request's best dealt out again in the order that both opinions give.

    Scores thus keep their scale whatever the model's is. They change hands only on one side of the cut, so the model
    decides what leads a report and can hide nothing.
    """
    ranked = matches.with_row_index("row").sort("score", "content_id", descending=[True, False])
    best = (
        ranked.filter(pl.col("blocked_by").is_null())
        .filter(pl.int_range(pl.len()).over(_REQUEST) < _JUDGED)
        .join(requests.select(*_REQUEST, "query"), on=_REQUEST, maintain_order="left")
        .join(content.select("day", "content_id", read=full_text()), on=["day", "content_id"], maintain_order="left")
    )
    opinions = pl.Series(list(map(cache(judge), best["query"], best["read"])), dtype=pl.Float64)
    best = best.with_columns(opinion=opinions).with_columns(both=_standardised("score") + _standardised("opinion"))
    place = pl.col("both").rank("ordinal", descending=True) - 1
    dealt = best.select("row", pl.col("score", "margin").gather(place).over(*_REQUEST, "relevant"))
    return matches.with_row_index("row").update(dealt, on="row").drop("row")


def _standardised(column: str) -> pl.Expr:
    values = pl.col(column)
    return ((values - values.mean()) / values.std()).over(_REQUEST).fill_nan(0).fill_null(0)
