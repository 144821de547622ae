"""One day's matches."""

from datetime import date

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import to_matrix
from tldr_assets.settings.matching import MatchingSettings
from tldr_assets.tables.matching import MATCHES


def match_day(
    day: date,
    *,
    requests: pl.DataFrame,
    content: pl.DataFrame,
    mentions: pl.DataFrame,
    embeddings: pl.DataFrame,
    terms: pl.DataFrame,
    reference: pl.DataFrame,
    settings: MatchingSettings,
) -> pl.DataFrame:
    """Rows of `matches`. `embeddings` and `terms` also hold the look-back; the other frames hold the day alone."""
    if requests.is_empty() or content.is_empty():
        return MATCHES.empty()
    scores = to_matrix(requests["vector"]) @ to_matrix(embeddings.filter(pl.col("day") == day)["vector"]).T
    places = np.argsort(np.argsort(-scores, axis=1), axis=1)
    asked, found = np.nonzero((scores >= 0.35) | (places < 10))
    kept = scores[asked, found]
    return MATCHES.conform(
        requests.select("day", "reader", "request")[asked].with_columns(
            content_id=content["content_id"][found],
            score=kept,
            relevant=kept >= 0.35,
            margin=kept - 0.35,
            blocked_by=None,
            why=pl.lit("Close in meaning to your request."),
        )
    )
