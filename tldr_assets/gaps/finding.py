"""Choosing among a pair's missing articles: those like a seed, and those that suit a reader."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import Encoder
from tldr_assets.briefing.matching.rules import Rules
from tldr_assets.briefing.terms import words_and_stems
from tldr_assets.settings.readers import Request

_SIMILAR = 500
# A common word brings in only its first titles, the most read, so an answer takes no longer on a large wiki.
_ROWS_PER_WORD = 2000
# A title that has less than this share of the best one's likeness is left out.
_NEAR_THE_BEST = 0.5
# Millions of titles can't be embedded for one answer: these are the most read, and each request's best by their words.
_TAILORED_FROM_THE_TOP = 1000
_TAILORED_PER_REQUEST = 200


class TitleIndex:
    def __init__(self, titles: pl.Series) -> None:
        postings = words_and_stems(titles).select(pl.col("term").hash(), "row").unique().sort("term", "row")
        self._terms, self._rows, self._size = postings["term"].to_numpy(), postings["row"].to_numpy(), len(titles)

    def like(self, text: str) -> pl.Series:
        """The rows whose titles share the text's rarest words, most alike first, then in their own order."""
        terms = words_and_stems(pl.Series([text]))["term"].unique().sort().hash().to_numpy()
        spans = zip(np.searchsorted(self._terms, terms), np.searchsorted(self._terms, terms, "right"), strict=True)
        found = [self._rows[start:end] for start, end in spans if end > start]
        if not found:
            return pl.Series("row", [], pl.UInt32)
        rows = np.unique(np.concatenate([each[:_ROWS_PER_WORD] for each in found]))
        likeness = np.zeros(len(rows))
        for each in found:
            has_it = each[np.searchsorted(each, rows).clip(max=len(each) - 1)] == rows
            likeness += has_it * np.log1p(self._size / len(each))
        near = np.flatnonzero(likeness >= _NEAR_THE_BEST * likeness.max())
        return pl.Series("row", rows[near[np.argsort(-likeness[near], kind="stable")[:_SIMILAR]]])


def tailor(ranked: pl.DataFrame, index: TitleIndex, requests: Sequence[Request], encoder: Encoder) -> pl.DataFrame:
    """The articles that suit a request, with its title as `request`, by how well they suit it times their rank."""
    texts = [f"{request.title}. {request.text}" for request in requests]
    by_words = (row for text in texts for row in index.like(text).head(_TAILORED_PER_REQUEST))
    pool = ranked[sorted({*range(min(ranked.height, _TAILORED_FROM_THE_TOP)), *by_words})]
    if pool.is_empty() or not requests:
        return ranked.clear().with_columns(request=pl.lit(None, pl.String))
    fit = encoder.encode(texts) @ encoder.encode(pool["title"].to_list()).T
    rules = Rules(pool.select("title", text=pl.lit("")))
    for row, request in zip(fit, requests, strict=True):
        row[[reason is not None for reason in rules.blocked_by(list(request.require), list(request.exclude))]] = 0
    return (
        pool.with_columns(
            fit=fit.max(axis=0), request=pl.Series([r.title for r in requests]).gather(fit.argmax(axis=0))
        )
        .filter(pl.col("fit") > 0, pl.col("fit") >= _NEAR_THE_BEST * pl.col("fit").max())
        .sort(pl.col("fit") * pl.col("normalized_rank"), descending=True, maintain_order=True)
        .drop("fit")
    )
