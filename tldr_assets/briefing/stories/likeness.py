"""How likely two articles are to report one event: by meaning, by wording, and by whom and where they are about."""

from math import isqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.briefing.embed import Vectors
from tldr_assets.briefing.prose.wording import shared_keys
from tldr_assets.briefing.terms import unit_rows, words_and_stems

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Rows = NDArray[np.intp]

# News says what happened first, so later terms add cost and little else.
_OPENING_TERMS = 120
# Rarity is judged as if this many unrelated articles were present too. On a day of two articles, the terms
# that they share would otherwise be the commonest there are.
_UNSEEN_ARTICLES = 200
# A story that fills the day makes its own terms common; they still count.
_LEAST_RARITY = 2.0
_MEANING_SHARE = 1 / 3
_LEAD_TERMS = 25
# An article lacks another's subject when it has less than this share of its weight.
_SUBJECT_SHARE = 0.5
# Below any cut, yet one such pair doesn't split a story that its other articles hold together.
_APART = 0.15
_FIGURES_IN_A_TABLE = 5
# With this many, the figures are the news, and a table with others is about something else.
_MOSTLY_FIGURES = 8
_LABEL_TERMS = 3
# Likeness rises by this share when one article has all the other's names, and falls by it when they share none.
_CAST_EFFECT = 0.3
_PLACES = ("GPE", "LOC")
# Beyond this, articles are sorted into cells, and each is compared with those of the nearest cells alone.
_MOST_COMPARISONS = 500_000_000
_CELLS_SEARCHED, _SAMPLE_PER_CELL = 16, 40
_PAIRS_AT_ONCE = 20_000


class Pairs(NamedTuple):
    left: Rows
    right: Rows
    similarity: NDArray[np.float32]


def nearest_pairs(queries: Vectors, vectors: Vectors, *, most: int, least_cosine: float) -> Pairs:
    """For each query, its closest vectors and their cosines. On a very large day, a few of the fainter are missed."""
    import faiss

    if len(queries) * len(vectors) <= _MOST_COMPARISONS:
        cosines, nearest = faiss.knn(queries, vectors, min(most, len(vectors)), faiss.METRIC_INNER_PRODUCT)
    else:
        width, cells = vectors.shape[1], 2 * isqrt(len(vectors))
        index = faiss.IndexIVFFlat(faiss.IndexFlatIP(width), width, cells, faiss.METRIC_INNER_PRODUCT)
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, _SAMPLE_PER_CELL
        index.nprobe = _CELLS_SEARCHED
        index.train(vectors)
        index.add(vectors)
        cosines, nearest = index.search(queries, most)
    close = cosines >= least_cosine
    return Pairs(np.nonzero(close)[0], nearest[close], cosines[close])


def weigh_pairs(
    pairs: Pairs, terms: pl.DataFrame, mentions: pl.DataFrame, *, cut: float, same_day: bool = False
) -> Pairs:
    """The pairs, which index `terms`, with each cosine turned into a likeness from 0 to 1.

    If none can reach the `cut`, they are not looked at closely. Shared names count for more only on the `same_day`:
    over a week, the same people and places turn up in other events.
    """
    if not len(pairs.left):
        return pairs
    cells = _cells(terms)
    shape = (terms.height, int(cells["column"].to_numpy().max(initial=0)) + 1)
    words = _unit_rows(cells, shape)
    likeness = _MEANING_SHARE * pairs.similarity + (1 - _MEANING_SHARE) * _dots(words, words, pairs.left, pairs.right)
    if likeness.max() * (1 + _CAST_EFFECT * same_day) < cut:
        return pairs._replace(similarity=likeness)

    present = rest = words.sign()
    in_lead = pl.col("position") < _LEAD_TERMS
    named = _named(cells if same_day else cells.filter(in_lead), terms, mentions)
    if same_day:
        likeness = (likeness * _cast_factor(_unit_rows(_distinct(named), shape).power(2), present, pairs)).clip(max=1)

    def set_apart(shares: "csr_array", least: float) -> None:
        """Parts the pairs in which each article has less than the least of the other's shares."""
        has_any = np.diff(shares.indptr) > 0
        apart = np.flatnonzero(has_any[pairs.left] & has_any[pairs.right] & (likeness > _APART))
        for one, other in ((pairs.left, pairs.right), (pairs.right, pairs.left)):
            apart = apart[_dots(shares, present, one[apart], other[apart]) < least]
        likeness[apart] = _APART

    # Items from one template differ in little but their subject...
    for subjects in _subjects(cells.filter(in_lead), named.filter(in_lead)):
        subject = _unit_rows(subjects, shape)
        set_apart(subject.power(2), _SUBJECT_SHARE)
        rest = rest > subject.sign()
    # ...while two headlines about one country may agree in nothing else.
    set_apart(rest, 1)
    return pairs._replace(similarity=likeness)


def _cast_factor(names: "csr_array", present: "csr_array", pairs: Pairs) -> NDArray[np.float32]:
    """Two reports of one event name the same people and places, though the longer names more."""
    left, right = pairs.left, pairs.right
    shared = np.maximum(_dots(names, present, left, right), _dots(names, present, right, left))
    has_any = np.diff(names.indptr) > 0
    return np.where(has_any[left] & has_any[right], 1 + _CAST_EFFECT * (2 * shared - 1), 1).astype(np.float32)


def _synonymous(terms: pl.Expr) -> pl.Expr:
    return terms.replace({stem: key for stem, key in shared_keys().items() if key})


def _cells(terms: pl.DataFrame) -> pl.DataFrame:
    """Each article's opening terms with their TF-IDF weights. Synonyms share a column."""
    opening = terms.select(pl.col("terms", "counts").list.head(_OPENING_TERMS)).with_row_index("row")
    cells = opening.explode("terms", "counts").drop_nulls()
    vocabulary = (
        cells.group_by("terms", maintain_order=True)
        .len("articles")
        .filter(~pl.col("terms").is_in([stem for stem, key in shared_keys().items() if not key]))
        .with_columns(column=_synonymous(pl.col("terms")).rank("dense"), figure=pl.col("terms").str.contains(r"^\d+$"))
        .with_columns(pl.col("articles").sum().over("column").clip(upper_bound=terms.height))
    )
    cells = cells.join(vocabulary, on="terms", maintain_order="left")
    row = cells["row"].to_numpy()
    position = np.arange(len(row)) - np.searchsorted(row, np.arange(terms.height))[row]
    rarity = np.log((terms.height + _UNSEEN_ARTICLES) / (cells["articles"].to_numpy() + 1)).clip(_LEAST_RARITY)
    weight = (1 + np.log(cells["counts"].to_numpy())) * rarity
    return cells.select("row", "column", "figure", term="terms", weight=weight.astype(np.float32), position=position)


def _named(cells: pl.DataFrame, terms: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """The cells of the names in each article, with the `name`'s number and `type`."""
    mentions = mentions.join(terms.select("day", "content_id").with_row_index("row"), on=["day", "content_id"])
    spellings = mentions.select("text").unique().with_row_index("name")
    stems = words_and_stems(spellings["text"]).select(name="row", term="term")
    return mentions.join(spellings, on="text").join(stems, on="name").join(cells, on=["row", "term"])


def _subjects(lead: pl.DataFrame, named: pl.DataFrame) -> list[pl.DataFrame]:
    """The cells that say whom each article is about, those that say where, and a table's label and figures.

    The first is its first name; in a table of figures, or a lead without names, the opening word stands in for it.
    """
    named = named.with_columns(start=pl.col("position").min().over("row", "name"))
    first = named.filter(pl.col("start") == pl.col("start").min().over("row"))
    is_table = pl.col("figure").sum().over("row") >= _FIGURES_IN_A_TABLE
    label = lead.filter(is_table | ~pl.col("row").is_in(named["row"].implode()), pl.col("position") == 0)
    who = pl.concat([label, first.filter(~pl.col("row").is_in(label["row"].implode())).select(label.columns)])
    where = named.filter(pl.col("type").is_in(_PLACES))
    long_label = lead.filter(is_table, pl.col("position") < _LABEL_TERMS)
    figures = lead.filter(pl.col("figure").sum().over("row") >= _MOSTLY_FIGURES, "figure")
    return [_distinct(cells) for cells in (who, where, long_label, figures)]


def _distinct(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.group_by("row", "column").agg(pl.col("weight").max())


def _unit_rows(cells: pl.DataFrame, shape: tuple[int, int]) -> "csr_array":
    from scipy.sparse import csr_array

    matrix = csr_array((cells["weight"].to_numpy(), (cells["row"].to_numpy(), cells["column"].to_numpy())), shape=shape)
    return unit_rows(matrix)


def _dots(one: "csr_array", other: "csr_array", left: Rows, right: Rows) -> NDArray[np.float32]:
    dots = np.zeros(len(left), np.float32)
    for start in range(0, len(left), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        dots[part] = one[left[part]].multiply(other[right[part]]).sum(axis=1)
    return dots
