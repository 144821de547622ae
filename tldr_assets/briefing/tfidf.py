"""Vectors without a pretrained model: TF-IDF, reduced by SVD."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import Vectors, to_column, to_matrix, unit
from tldr_assets.briefing.terms import count_terms, term_matrix
from tldr_assets.digest import digest

_MOST_TERMS = 30_000
# An axis that stands for a single article is no theme.
_ARTICLES_PER_AXIS = 4
_SKETCH_BYTES = 32
_SKETCH_WEIGHT = np.float32(0.5 / np.sqrt(8 * _SKETCH_BYTES))


def fit_tfidf(texts: pl.Series, dimensions: int) -> pl.DataFrame:
    """A row per term: its `idf`, and its `vector` of loadings. A `term` is a hash, so that the fit holds no text."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import norm, svds

    # The filler gives even an empty corpus enough rows and columns for one axis.
    counted = count_terms(pl.concat([texts.cast(pl.String).unique().sort(), pl.Series(["0 1", "1 2"])]))
    usage = counted["terms"].explode().drop_nulls().value_counts().sort("count", "terms", descending=[True, False])
    usage = usage.head(_MOST_TERMS)
    idf = np.log((1 + counted.height) / usage["count"].to_numpy())
    weights = term_matrix(counted, usage["terms"]).astype(np.float64)
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    weights = diags_array(1 / norm(weights, axis=1).clip(1e-9)) @ weights
    axes = max(1, min(dimensions, min(weights.shape) // _ARTICLES_PER_AXIS))
    _, _, loadings = svds(weights, k=axes, rng=np.random.default_rng(0))
    terms = pl.Series("term", [digest(term) for term in usage["terms"]])
    return pl.DataFrame([terms, pl.Series("idf", idf, pl.Float32), to_column(loadings.T.astype(np.float32))])


class TfidfEncoder:
    """A text's place on the fitted axes, beside a random sketch of what the axes leave out.

    The sketch lets a word that is rare, or newer than the fit, still match itself.
    """

    def __init__(self, fit: pl.DataFrame) -> None:
        self._rows = {term: row for row, term in enumerate(fit["term"])}
        known = to_matrix(fit["vector"])
        # The last row stands for every unknown term.
        self._loadings = np.vstack([known, np.zeros_like(known[:1])])
        self._idf = np.append(fit["idf"].to_numpy(), fit["idf"].to_numpy().max())
        self._left_out = _SKETCH_WEIGHT * np.sqrt((1 - (self._loadings**2).sum(axis=1)).clip(0))
        self.identity = digest(*fit["term"], blake2b(known.tobytes() + self._idf.tobytes()).hexdigest())

    def encode(self, texts: Sequence[str]) -> Vectors:
        counted = count_terms(pl.Series(texts, dtype=pl.String))
        # A text without words gets a direction of its own.
        vectors = [self._embed(terms or [""], counts or [1]) for terms, counts in counted.iter_rows()]
        return np.stack(vectors) if vectors else np.empty((0, 0), np.float32)

    def _embed(self, terms: list[str], counts: list[int]) -> Vectors:
        rows = [self._rows.get(digest(term), -1) for term in terms]
        weights = (1 + np.log(counts)) * self._idf[rows]
        hashes = b"".join(blake2b(term.encode(), digest_size=_SKETCH_BYTES).digest() for term in terms)
        signs = 2.0 * np.unpackbits(np.frombuffer(hashes, np.uint8)).reshape(len(terms), -1) - 1
        parts = np.hstack([self._loadings[rows], signs * self._left_out[rows, None]])
        return unit(np.einsum("t,td->d", weights, parts))
