"""Ranking stored articles by meaning and by words: the cosine, plus BM25."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.briefing.embed import Encoder, Vectors
from tldr_assets.briefing.search_index import DayIndex, Hashes, Rows, hashes
from tldr_assets.briefing.terms import words_and_stems
from tldr_assets.tables.intake import CONTENT

Floats = NDArray[np.float64]

HITS = pl.Schema(
    {name: CONTENT.schema[name] for name in ("day", "content_id", "title", "source", "url", "published_at")}
)
HITS.update(opening=pl.String(), score=pl.Float64(), reprints=pl.Int32())

# BM25's usual k1 and b.
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
_WORD_WEIGHT = 0.125
# An article with none of the words is shown only if it is at least this near in meaning.
_LEAST_COSINE = 0.15
_TERMS_OF_AN_EXAMPLE = 20


class Query(NamedTuple):
    terms: Hashes
    vector: Vectors
    model: str
    leave_out: int | None = None  # a wording


def query_for_text(text: str, encoder: Encoder) -> Query:
    terms = np.unique(hashes(words_and_stems(pl.Series([text]))["term"]))
    return Query(terms, encoder.encode([text])[0], encoder.identity)


def query_like(example: DayIndex, row: int, days: Sequence[DayIndex]) -> Query:
    """The article's vector, and its most telling words."""
    terms, counts = example.terms_of(row)
    weights = (1 + np.log(counts, dtype=np.float64)) * _rarity(terms, days)
    telling = terms[np.argsort(-weights, kind="stable")[:_TERMS_OF_AN_EXAMPLE]]
    return Query(telling, example.vector(row), example.model, int(example.wordings[row]))


def best_articles(query: Query, days: Sequence[DayIndex], sources: Collection[str], limit: int) -> pl.DataFrame:
    """Best first. Reprints are folded into their earliest copy that the filters allow, and counted."""
    if not days:
        return pl.DataFrame(schema=HITS)
    starts = np.cumsum([0, *(day.size for day in days)])
    words = _bm25(query.terms, days, starts)
    # Another model's vectors can't be compared, so its days go by words alone.
    meaning = np.concatenate([d.cosines(query.vector) if d.model == query.model else np.zeros(d.size) for d in days])
    wordings = np.concatenate([day.wordings for day in days])
    allowed = np.full(len(wordings), not sources)
    for day, start in zip(days, starts, strict=False):
        for source in sources:
            allowed[start:][day.rows_from.get(source, [])] = True
    if query.leave_out is not None:
        allowed &= wordings != query.leave_out

    scores = (meaning + _WORD_WEIGHT * words).round(6)
    found = np.flatnonzero(allowed & ((words > 0) | (meaning >= _LEAST_COSINE)))
    copies = pl.DataFrame({"at": found, "score": scores[found], "wording": wordings[found]})
    best = (
        copies.group_by("wording")
        .agg(pl.col("score").max(), pl.col("at").min(), reprints=pl.len() - 1)
        .top_k(min(limit, copies.height), by=["score", "at"])
        .sort("score", "at", descending=True)
    )
    hits = []
    for at, score, reprints in best.select("at", "score", "reprints").rows():
        number = int(starts.searchsorted(at, "right")) - 1
        article = days[number].articles.row(int(at - starts[number]), named=True)
        hits.append(article | {"day": days[number].day, "score": score, "reprints": reprints})
    return pl.DataFrame(hits, schema=HITS)


def _bm25(terms: Hashes, days: Sequence[DayIndex], starts: Rows) -> Floats:
    """Divided by the root of the query's length, so that a long query's words don't drown its meaning."""
    which, rows, counts = zip(*(day.uses(terms) for day in days), strict=True)
    articles = np.concatenate([own + start for own, start in zip(rows, starts, strict=False)])
    lengths, times = np.concatenate([day.lengths for day in days]), np.concatenate(counts)
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / max(lengths.mean(), 1))
    gains = _rarity(terms, days)[np.concatenate(which)] * (_SATURATION + 1) * times / (times + damping[articles])
    scores: Floats = np.bincount(articles, gains, len(lengths)) / np.sqrt(max(len(terms), 1))
    return scores


def _rarity(terms: Hashes, days: Sequence[DayIndex]) -> Floats:
    holders = sum((day.holders(terms) for day in days), np.zeros(len(terms)))
    return np.log((sum(day.size for day in days) + 1) / (holders + 0.5))
