"""What a request's ratings teach about the day's articles."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import to_matrix
from tldr_assets.briefing.matching.scoring import DECIMALS
from tldr_assets.briefing.matching.window import IMAGINED_ARTICLES, Floats, Indices, Window, weigh
from tldr_assets.briefing.terms import unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# For each kind of feedback, how surely the article is wanted, and how surely it is not.
_VERDICTS = {"useful": (1, 0), "not_relevant": (0, 1), "already_knew": (0.5, 0), "click": (0.4, 0)}
_BY_MEANING = 0.3
_RIDGE = 0.3
# In ratings: a few may be chance.
_DOUBT = 3
# A long run of ratings with no complaint suggests that the cut hides more of the same.
_GENEROSITY, _LONG_RUN = 0.45, 10
# Likeness at which two articles are on one subject, and at which they tell the same news.
_SAME_SUBJECT, _SAME_NEWS = 0.3, 0.8

# The first pass
_PUSH_AWAY = 0.6
# Useful articles set a standard: the more alike they are, the more like them an article has to be.
_STANDARD, _STANDARD_BY_LIKENESS = 0.25, 0.9

# The second pass. Unrated articles this far above and below the cut are presumed wanted and unwanted.
_CLEARLY_IN, _CLEARLY_OUT = 0.15, -0.1
_MOST_PRESUMED = 120
_RIDGE_IN, _RIDGE_OUT = 2.0, 1.0
# How much more a term counts as it becomes particular to the wanted articles.
_PARTICULAR = 50
_GAIN, _BAR, _PRIOR_GIVEN_UP = 1.3, 0.48, 0.3


class Lesson(NamedTuple):
    """For each of the day's articles, what to add to its score, and how surely it is news that the reader knew."""

    lift: Floats
    familiar: Floats


class _Articles(NamedTuple):
    """Words at unit length, and vectors less the window's centre."""

    words: "csr_array"
    vectors: Floats

    def at(self, rows: Indices) -> "_Articles":
        return _Articles(self.words[rows], self.vectors[rows])

    def likeness(self, others: "_Articles", usual: Floats) -> Floats:
        """Of each to each of the others, beyond the `usual` words that any two articles share."""
        shared = (self.words @ others.words.T).toarray() + _BY_MEANING * self.vectors @ others.vectors.T
        likeness: Floats = shared - (self.words @ usual)[:, None] - others.words @ usual + usual @ usual
        return likeness

    def likeness_to_blend(self, others: "_Articles", weights: Floats, usual: Floats) -> Floats:
        """The same as `likeness(others, usual) @ weights`, without comparing every pair."""
        words = others.words.T @ weights - weights.sum() * usual
        likeness: Floats = self.words @ words - usual @ words + self.vectors @ (_BY_MEANING * weights @ others.vectors)
        return likeness


class Teacher:
    """Ridge regression on likeness, so twenty ratings of one story count little more than one.

    Readers rate only what they were shown, which says little of where their subject ends. So a first pass, on the
    ratings alone, sorts the window's other articles, and a second learns from those as well.
    """

    def __init__(self, ratings: pl.DataFrame, window: Window) -> None:
        """`ratings` has `reader`, `request` and `kind`, and the rated article's `vector`, `terms` and `counts`."""
        self._ratings = ratings.with_row_index("row").select("reader", "request", "row", "kind")
        self._window = window
        counts, rated_counts, self._rarity = window.counts_beside(ratings)
        vectors = to_matrix(ratings["vector"]).astype(np.float64)
        self._recent = _Articles(weigh(counts, self._rarity), window.vectors - window.centre)
        self._rated = _Articles(weigh(rated_counts, self._rarity), vectors - window.centre)
        self._usual = self._recent.words.sum(axis=0) / (window.size + IMAGINED_ARTICLES)

        self._present, self._rated_present = window.presence_in(counts), window.presence_in(rated_counts)
        self._squares, self._holders = self._present.power(2), _holders(counts)
        # Where each rated article is in the window, or -1.
        rows = {vector.tobytes(): row for row, vector in enumerate(window.vectors)}
        self._twins = np.array([rows.get(vector.tobytes(), -1) for vector in vectors])

    def lesson(self, reader: str, request: str, margins: Floats) -> Lesson | None:
        """`margins` are those of the window's articles, before any rating."""
        ratings = self._ratings.filter(reader=reader, request=request)
        if ratings.is_empty():
            return None
        rows, today = ratings["row"].to_numpy(), self._window.today
        wanted, unwanted = np.array([_VERDICTS[kind] for kind in ratings["kind"]], np.float64).T
        praise = wanted.sum()
        trust = praise / (praise + _DOUBT)
        generosity = _GENEROSITY * praise / (praise + _LONG_RUN * (1 + unwanted.sum()))

        first = self._from_ratings(self._rated.at(rows), wanted, unwanted) - _STANDARD * trust
        second = self._from_window(rows, wanted, margins + first + generosity) if praise else 0
        second = _GAIN * second - _BAR - _PRIOR_GIVEN_UP * margins[today]
        lift = (1 - trust) * first[today] + trust * second + generosity

        knew = self._rated.at(rows[(ratings["kind"] == "already_knew").to_numpy()])
        known = self._recent.at(today).likeness(knew, self._usual).max(axis=1, initial=0)
        return Lesson(lift, np.interp(known, [_SAME_SUBJECT, _SAME_NEWS], [0, 1]))

    def _from_ratings(self, rated: _Articles, wanted: Floats, unwanted: Floats) -> Floats:
        """A lift for each of the window's articles."""
        among = rated.likeness(rated, self._usual)
        weights = _fit(among, np.full(len(wanted), _RIDGE), wanted - _PUSH_AWAY * unwanted)
        alike = (wanted @ among @ wanted - wanted**2 @ among.diagonal()) / (wanted.sum() ** 2 + _DOUBT**2)
        lift: Floats = self._recent.likeness_to_blend(rated, weights, self._usual) - _STANDARD_BY_LIKENESS * alike
        return lift

    def _from_window(self, rows: Indices, wanted: Floats, margins: Floats) -> Floats:
        """How wanted each of the day's articles is, from about 0 to 1."""
        from scipy.sparse import vstack

        ranking = np.argsort(-margins.round(DECIMALS), kind="stable")
        ranking = ranking[~np.isin(ranking, self._twins[rows])]
        inside = ranking[margins[ranking] > _CLEARLY_IN][:_MOST_PRESUMED]
        outside = ranking[margins[ranking] < _CLEARLY_OUT][:_MOST_PRESUMED]  # near misses teach the most
        presumed, sizes = np.concatenate([inside, outside]), [len(rows), len(inside), len(outside)]
        present = vstack([self._rated_present[rows], self._present[presumed]], format="csr")
        targets = np.concatenate([wanted, np.repeat([1, 0], sizes[1:])])

        # A term counts by how many wanted articles share it, against how many others have it.
        friends = _holders(present[targets > 0])
        strangers = self._holders + _holders(self._rated_present[rows[self._twins[rows] < 0]]) - friends
        particular = (friends - 1).clip(0) / (strangers.clip(0) + _DOUBT)
        worth = np.log2(2 + _PARTICULAR * particular) * np.sqrt(self._rarity)
        lengths = np.sqrt(self._squares @ worth**2)
        shares = np.divide(1, lengths, np.zeros_like(lengths), where=lengths > 0) / (len(lengths) + IMAGINED_ARTICLES)
        usual = worth * (self._present.T @ shares)

        today, vectors = self._window.today, self._recent.vectors
        examples = _Articles(unit_rows(present, worth), np.vstack([self._rated.vectors[rows], vectors[presumed]]))
        weights = _fit(examples.likeness(examples, usual), np.repeat([_RIDGE, _RIDGE_IN, _RIDGE_OUT], sizes), targets)
        todays = _Articles(unit_rows(self._present[today], worth), vectors[today])
        return todays.likeness_to_blend(examples, weights, usual)


def _fit(likeness: Floats, ridges: Floats, targets: Floats) -> Floats:
    """Each example's weight. The greater its ridge, the less its target is believed."""
    return np.asarray(np.linalg.solve(likeness + np.diag(ridges), targets), np.float64)


def _holders(articles: "csr_array") -> Indices:
    return np.bincount(articles.indices, minlength=articles.shape[1])
