"""What a request's ratings teach about the day's articles."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import to_matrix
from tldr_assets.briefing.matching.window import IMAGINED_ARTICLES, Floats, Window, weigh
from tldr_assets.briefing.terms import term_matrix

# For each kind of feedback, how surely the article is wanted, and how surely it is not.
_VERDICTS = {"useful": (1, 0), "not_relevant": (0, 1), "already_knew": (0.5, 0), "click": (0.4, 0)}
_BY_MEANING = 0.3
_RIDGE = 0.3
_PUSH_AWAY = 0.6
# In ratings: a few may be chance.
_DOUBT = 3
# Useful articles set a standard: the more alike they are, the more like them an article has to be.
_STANDARD, _STANDARD_BY_LIKENESS = 0.25, 0.9
# A long run of ratings with no complaint suggests that the cut hides more of the same.
_GENEROSITY, _LONG_RUN = 0.45, 10
# Likeness at which two articles are on one subject, and at which they tell the same news.
_SAME_SUBJECT, _SAME_NEWS = 0.3, 0.8


class Lesson(NamedTuple):
    """For each of the day's articles, what to add to its score, and how surely it is news that the reader knew."""

    lift: Floats
    familiar: Floats


class Teacher:
    """Ridge regression on likeness to the rated articles, so twenty ratings of one story count little more than one."""

    def __init__(self, ratings: pl.DataFrame, window: Window) -> None:
        """`ratings` has `reader`, `request` and `kind`, and the rated article's `vector`, `terms` and `counts`."""
        self._ratings = ratings.partition_by("reader", "request", as_dict=True)
        self._window = window

    def lesson(self, reader: str, request: str) -> Lesson | None:
        if (rated := self._ratings.get((reader, request))) is None:
            return None
        among, to_today = self._likeness(rated)
        wanted, unwanted = np.array([_VERDICTS[kind] for kind in rated["kind"]], np.float64).T
        lift = to_today @ np.linalg.solve(among + _RIDGE * np.eye(rated.height), wanted - _PUSH_AWAY * unwanted)

        praise, complaints = wanted.sum(), unwanted.sum()
        alike = (wanted @ among @ wanted - wanted**2 @ among.diagonal()) / (praise**2 + _DOUBT**2)
        lift -= _STANDARD * praise / (praise + _DOUBT) + _STANDARD_BY_LIKENESS * alike
        lift += _GENEROSITY * praise / (praise + _LONG_RUN * (1 + complaints))

        known = to_today[:, (rated["kind"] == "already_knew").to_numpy()].max(axis=1, initial=0)
        return Lesson(lift, np.interp(known, [_SAME_SUBJECT, _SAME_NEWS], [0, 1]))

    def _likeness(self, rated: pl.DataFrame) -> tuple[Floats, Floats]:
        """Of the rated articles to one another, and of the day's to them, beyond what any two articles share."""
        window = self._window
        vocabulary = rated["terms"].explode().drop_nulls().unique().sort()
        columns = window.columns_of(vocabulary)
        words = weigh(term_matrix(rated, vocabulary), window.rarity[columns])
        usual = words @ self._usual_words[columns] - self._usual_words @ self._usual_words / 2
        among = (words @ words.T).toarray() - usual - usual[:, None]
        to_today = (window.todays_tfidf[:, columns] @ words.T).toarray() - usual - self._usual_today[:, None]

        vectors = to_matrix(rated["vector"]) - window.centre
        return among + _BY_MEANING * vectors @ vectors.T, to_today + _BY_MEANING * self._todays_vectors @ vectors.T

    @cached_property
    def _usual_words(self) -> Floats:
        size = self._window.size
        usual: Floats = self._window.tfidf(np.arange(size)).sum(axis=0) / (size + IMAGINED_ARTICLES)
        return usual

    @cached_property
    def _usual_today(self) -> Floats:
        usual: Floats = self._window.todays_tfidf @ self._usual_words - self._usual_words @ self._usual_words / 2
        return usual

    @cached_property
    def _todays_vectors(self) -> Floats:
        return self._window.vectors[self._window.today] - self._window.centre
