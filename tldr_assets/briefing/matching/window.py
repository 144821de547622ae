"""The articles of a day and its look-back, as the arrays that scoring needs."""

from datetime import date
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.briefing.embed import to_matrix
from tldr_assets.briefing.terms import unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# A day of three articles says little about what is usual, so every statistic starts from some imagined articles.
IMAGINED_ARTICLES = 25
_IMAGINED_TERM_SHARE = 0.01

# BM25's k1 and b.
_SATURATION, _LENGTH_EFFECT = 0.7, 0.5
# An article's first terms, its headline and lead, count this many times.
_LEAD_TERMS, _LEAD_WEIGHT = 20, 2.5


class Window:
    """A row per distinct text: a reprint is no second witness. `today` has the row of each of the day's articles."""

    def __init__(self, day: date, embeddings: pl.DataFrame, terms: pl.DataFrame) -> None:
        from scipy.sparse import csr_array

        # Only the keys are joined: the lists are large.
        key = ["day", "content_id"]
        articles = (
            embeddings.select(*key, "digest")
            .with_row_index("row")
            .filter(pl.col("day") <= day)
            .join(terms.select(key).with_row_index("terms_row"), on=key, maintain_order="left")
            .with_columns(first=pl.col("row").min().over("digest"))
        )
        distinct = articles.filter(pl.col("row") == pl.col("first"))
        todays = articles.filter(pl.col("day") == day)["first"].to_numpy()
        self.today: Indices = np.searchsorted(distinct["row"].to_numpy(), todays)
        self.size = distinct.height

        # In double precision, so that the rounded scores don't depend on which requests are multiplied together.
        vectors = to_matrix(embeddings["vector"])
        kept = vectors if self.size == len(vectors) else vectors[distinct["row"].to_numpy()]
        self.vectors: Floats = kept.astype(np.float64)
        self.centre: Floats = self.vectors.sum(axis=0) / (self.size + IMAGINED_ARTICLES)

        used, counts = (terms[name].explode().drop_nulls() for name in ("terms", "counts"))
        vocabulary = used.dtype
        if not isinstance(vocabulary, pl.Enum):
            used = used.cast(vocabulary := _vocabulary_of(used))
        self._vocabulary = vocabulary.categories
        columns = used.to_physical().cast(pl.Int32).to_numpy()
        starts = np.concatenate([[0], terms["terms"].list.len().to_numpy().cumsum()]).astype(np.int32)
        # The last column stands for every term that no article has.
        shape = (terms.height, len(self._vocabulary) + 1)
        rows = distinct["terms_row"].to_numpy()
        # A row's terms stay in their order of first use.
        given = csr_array((counts.to_numpy(), columns, starts), shape)
        self._counts: csr_array = given if np.array_equal(rows, np.arange(terms.height)) else given[rows]
        self.rarity = self._rarity_of(np.bincount(self._counts.indices, minlength=shape[1]))

        lengths = terms["counts"].list.sum().to_numpy()[rows]
        self._usual_length = max(lengths.mean(), 1)
        self._damping = self._damping_at(lengths)

    def tfidf(self, rows: Indices) -> "csr_array":
        words: csr_array = self._counts[rows]
        return weigh(words, self.rarity)

    def presence_of(self, words: list[list[str]]) -> tuple["csr_array", Floats]:
        """For each word, given as the terms that count as it: how present it is in each article, and how rare."""
        from scipy.sparse import csr_array

        counts = self._counts
        columns = self.columns_of(pl.Series([term for forms in words for term in forms], dtype=pl.String))
        wanted = np.zeros(len(self.rarity), bool)
        wanted[columns] = True
        cells = np.flatnonzero(wanted[counts.indices])
        rows = np.searchsorted(counts.indptr, cells, "right") - 1
        weights = counts.data[cells] * np.where(cells - counts.indptr[rows] < _LEAD_TERMS, _LEAD_WEIGHT, 1)
        by_term = csr_array((weights, (counts.indices[cells], rows)), counts.shape[::-1])

        starts = np.cumsum([0, *map(len, words)])
        forms = csr_array((np.ones(len(columns)), columns, starts), (len(words), len(self.rarity)))
        present = (forms @ by_term).sorted_indices()
        present.data = self.saturate(present.data, present.indices)
        return present, self._rarity_of(np.diff(present.indptr))

    def columns_of(self, terms: pl.Series) -> Indices:
        places = self._vocabulary.search_sorted(terms)
        known = self._vocabulary.extend_constant(None, 1).gather(places).eq_missing(terms)
        return np.where(known.to_numpy(), places.to_numpy(), len(self._vocabulary)).astype(np.intp)

    def saturate(self, counts: Floats, rows: Indices) -> Floats:
        """How present something is in the articles at `rows`, from 0 to 1, given how often each has it."""
        present: Floats = counts / (counts + self._damping[rows])
        return present

    def presence_in(self, counts: "csr_array") -> "csr_array":
        """The same for every term of any articles."""
        damping = np.repeat(self._damping_at(counts.sum(axis=1)), np.diff(counts.indptr))
        return type(counts)((counts.data / (counts.data + damping), counts.indices, counts.indptr), counts.shape)

    def counts_beside(self, others: pl.DataFrame) -> tuple["csr_array", "csr_array", Floats]:
        """The window's counts and those of other articles, with further columns for new terms; and every rarity."""
        from scipy.sparse import csr_array

        used, counts = (others[name].explode().drop_nulls() for name in ("terms", "counts"))
        columns, unknown = self.columns_of(used), len(self.rarity) - 1
        new = np.flatnonzero(columns == unknown)
        columns[new] += used.gather(new).rank("dense").to_numpy()
        rarity = np.pad(self.rarity, (0, columns.max(initial=unknown) - unknown), "edge")
        starts = np.concatenate([[0], others["terms"].list.len().to_numpy().cumsum()]).astype(np.int32)
        own = self._counts
        # Sorted copies, or SciPy might sort the window's own rows in place.
        return (
            csr_array((own.data, own.indices, own.indptr), (self.size, len(rarity))).sorted_indices(),
            csr_array(
                (counts.to_numpy(), columns.astype(np.int32), starts), (others.height, len(rarity))
            ).sorted_indices(),
            rarity,
        )

    def _damping_at(self, lengths: Floats) -> Floats:
        damping: Floats = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / self._usual_length)
        return damping

    def _rarity_of(self, holders: Indices) -> Floats:
        imagined = IMAGINED_ARTICLES * _IMAGINED_TERM_SHARE
        rarity: Floats = np.log((self.size + IMAGINED_ARTICLES + 1) / (holders + imagined + 0.5))
        return rarity


def with_one_vocabulary(terms: pl.DataFrame) -> pl.DataFrame:
    """Rows of `terms` from which many windows can be made without looking up each term again."""
    return terms.cast({"terms": pl.List(_vocabulary_of(terms["terms"].explode().drop_nulls()))})


def _vocabulary_of(used: pl.Series) -> pl.Enum:
    # The streaming engine is several times quicker at this.
    return pl.Enum(used.to_frame().lazy().unique().collect(engine="streaming").to_series().sort())


def weigh(counts: "csr_array", rarity: Floats) -> "csr_array":
    """TF-IDF, with each row at unit length."""
    damped = 1 + np.log(counts.data, dtype=np.float64)
    return unit_rows(type(counts)((damped, counts.indices, counts.indptr), counts.shape), rarity)
