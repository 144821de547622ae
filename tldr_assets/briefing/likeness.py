"""How likely two articles are to report one event: by meaning, by wording, and by whom and where they are about."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.briefing.embed import Vectors
from tldr_assets.briefing.terms import words_and_stems

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Rows = NDArray[np.intp]

# News says what happened first, so later terms add cost and little else.
_OPENING_TERMS = 120
# Rarity is judged as if this many unrelated articles were present too. On a day of two articles, the terms
# that they share would otherwise be the commonest there are.
_UNSEEN_ARTICLES = 200
_MEANING_SHARE = 1 / 3
_LEAD_TERMS = 25
_PLACES = ("GPE", "LOC")
_CELLS_AT_ONCE = 4_000_000
_PAIRS_AT_ONCE = 20_000


class Pairs(NamedTuple):
    left: Rows
    right: Rows
    similarity: NDArray[np.float32]


def nearest_pairs(queries: Vectors, vectors: Vectors, *, most: int, least_cosine: float) -> Pairs:
    """For each query, its closest vectors and their cosines."""
    found = []
    step = max(1, _CELLS_AT_ONCE // len(vectors))
    for start in range(0, len(queries), step):
        cosines = queries[start : start + step] @ vectors.T
        cells = np.flatnonzero(cosines >= least_cosine)
        left, right = np.divmod(cells, len(vectors))
        close = cosines.ravel()[cells]
        order = np.argsort(left * 4.0 - close, kind="stable")
        kept = order[np.arange(len(left)) - np.searchsorted(left, left) < most]
        found.append((left[kept] + start, right[kept], close[kept]))
    return Pairs(*map(np.concatenate, zip(*found, strict=True)))


def weigh_pairs(pairs: Pairs, terms: pl.DataFrame, mentions: pl.DataFrame) -> Pairs:
    """The pairs, which index `terms`, with each cosine turned into a likeness from 0 to 1."""
    if not len(pairs.left):
        return pairs
    cells = _cells(terms)
    shape = (terms.height, int(cells["column"].to_numpy().max(initial=0)) + 1)
    words = _matrix(cells, "weight", shape)
    likeness = _MEANING_SHARE * pairs.similarity + (1 - _MEANING_SHARE) * _dots(words, words, pairs.left, pairs.right)

    present = words.sign()
    for subjects in _subjects(cells, terms, mentions):
        named = _matrix(subjects, "weight", shape)
        has_subject = np.diff(named.indptr) > 0
        unshared = np.flatnonzero(has_subject[pairs.left] & has_subject[pairs.right])
        for one, other in ((pairs.left, pairs.right), (pairs.right, pairs.left)):
            unshared = unshared[_dots(named, present, one[unshared], other[unshared]) == 0]
        likeness[unshared] = 0
    return pairs._replace(similarity=likeness)


def _cells(terms: pl.DataFrame) -> pl.DataFrame:
    """Each article's opening terms, in order, with TF-IDF weights at unit length."""
    opening = terms.select(pl.col("terms", "counts").list.head(_OPENING_TERMS)).with_row_index("row")
    cells = opening.explode("terms", "counts").drop_nulls()
    vocabulary = cells.group_by("terms", maintain_order=True).len("articles").with_row_index("column")
    cells = cells.join(vocabulary, on="terms", maintain_order="left")
    row = cells["row"].to_numpy()
    rarity = np.log((terms.height + _UNSEEN_ARTICLES) / (cells["articles"].to_numpy() + 1))
    weight = (1 + np.log(cells["counts"].to_numpy())) * rarity
    weight /= np.sqrt(np.bincount(row, weight**2))[row]
    starts = np.searchsorted(row, np.arange(terms.height))
    return cells.select(
        "row", "column", term="terms", weight=weight.astype(np.float32), position=np.arange(len(row)) - starts[row]
    )


def _subjects(cells: pl.DataFrame, terms: pl.DataFrame, mentions: pl.DataFrame) -> list[pl.DataFrame]:
    """The cells of each article's first name, and of its lead's places.

    Items from one template differ in little else, so two that each lack the other's are different events.
    """
    rows = terms.select("day", "content_id").with_row_index("row")
    spellings = mentions.select("text").unique().with_row_index("name")
    stems = words_and_stems(spellings["text"]).select(name="row", term="term")
    lead = cells.filter(pl.col("position") < _LEAD_TERMS)
    named = mentions.join(rows, on=["day", "content_id"]).join(spellings, on="text").join(stems, on="name")
    named = named.join(lead, on=["row", "term"]).select(*cells.columns, "type")
    first = named.filter(pl.col("position") == pl.col("position").min().over("row"))
    return [first, named.filter(pl.col("type").is_in(_PLACES))]


def _matrix(cells: pl.DataFrame, values: str, shape: tuple[int, int]) -> "csr_array":
    from scipy.sparse import csr_array

    return csr_array((cells[values].to_numpy(), (cells["row"].to_numpy(), cells["column"].to_numpy())), shape=shape)


def _dots(one: "csr_array", other: "csr_array", left: Rows, right: Rows) -> NDArray[np.float32]:
    dots = np.zeros(len(left), np.float32)
    for start in range(0, len(left), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        dots[part] = one[left[part]].multiply(other[right[part]]).sum(axis=1)
    return dots
