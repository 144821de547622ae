"""Scores from meaning, words and the best recent matches, and the cut that each request's scores must reach."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.briefing.embed import to_matrix
from tldr_assets.briefing.matching.window import IMAGINED_ARTICLES, Floats, Indices, Window
from tldr_assets.briefing.terms import forms_of
from tldr_assets.settings.matching import MatchingSettings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Flags = NDArray[np.bool_]

DECIMALS = 6
_UNRELATED_COSINE = 0.05

# Words
_SHORT_REQUEST = 3.5
_USUAL_RARITY = 4.0
_USUAL_TERMS = 5
_LEAST_AFFINITY, _TELLING_AFFINITY = 0.05, 0.15
_AFFINITY_DOUBT = 1.0
_USED, _USED_OFTEN = 0.17, 0.67
_ONE_ITEM = 0.8
_HALF_ANSWERED = 0.5

# Feedback
_SEEDS = 10
_SEED_FLOOR = 0.4
_SEED_DOUBT = 0.3
_FEEDBACK_BY_MEANING = 0.45
_LEAST_FEEDBACK = 0.5

# An article scoring this before feedback is on the request's subject. Then shares of the window that are so.
_ON_THE_SUBJECT = 0.45
_IMAGINED_FOR_PREVALENCE = 100
_RARE_SUBJECT, _COMMON_SUBJECT = 0.003, 0.3

# The cut
_SHARE_OF_BEST = 0.8
_BREADTH_RELIEF = 0.65
# Breadths.
_FAIRLY_BROAD, _NEARLY_BROAD = 0.8, 0.55


class Scored(NamedTuple):
    """One request against the window. `uses` has a row for each term, as `shares` does, and the day's articles."""

    scores: Floats
    cut: float
    shares: Floats
    uses: Flags


def score_requests(requests: pl.DataFrame, window: Window, settings: MatchingSettings, rows: Indices) -> list[Scored]:
    """Only the articles at `rows` get scores. None is scaled to the best, so a day with no answer has no high score."""
    vectors = to_matrix(requests["vector"]).astype(np.float64)
    usual = vectors @ window.centre + _UNRELATED_COSINE * IMAGINED_ARTICLES / (window.size + IMAGINED_ARTICLES)
    meaning = vectors @ window.vectors.T - usual[:, None]

    lengths = requests["terms"].list.len().to_numpy().astype(np.intp)
    owners = np.repeat(np.arange(requests.height), lengths)
    written, terms, carried, sides = (
        requests[name].explode().drop_nulls() for name in ("words", "terms", "weights", "sides")
    )
    present, rarity = window.presence_of(list(map(forms_of, written, terms)))
    weights = carried.to_numpy() * np.sqrt(_affinity(present, owners, meaning))
    is_outline = requests["is_outline"].to_numpy()
    shares = _shares(weights, rarity, owners, is_outline)
    # Covering a request of rare words is less likely to be chance than covering one of common words.
    worth = np.bincount(owners, shares * rarity, requests.height) / _USUAL_RARITY
    # An answer to an outline takes up one or two of its aspects, so fewer of its words are asked for.
    worth = (worth * np.where(is_outline, np.sqrt(lengths / _USUAL_TERMS), 1))[owners]
    term, article = present.tocoo().coords
    covered, listed = np.zeros_like(meaning), np.zeros_like(meaning)
    np.add.at(covered, (owners[term], article), (shares * worth)[term] * (_USED + _USED_OFTEN * present.data))
    # Any one item answers a list, however many others it has.
    in_list = weights * requests["is_list"].to_numpy()[owners]
    np.maximum.at(listed, (owners[term], article), in_list[term] * present.data)
    # Above linear: one word of four is worth less than a quarter of all four.
    words = covered**1.25 + _ONE_ITEM * listed

    credit, unanchored = np.ones_like(meaning), words == 0
    for request, lacks_first, lacks_second in _missing_sides(present, owners, sides.to_numpy()):
        credit[request, lacks_first | lacks_second] = _HALF_ANSWERED
        unanchored[request] |= lacks_second

    first = (meaning + settings.word_weight * credit * words).round(DECIMALS)
    seeds = np.argpartition(-first, min(_SEEDS, window.size) - 1, axis=1)[:, :_SEEDS]
    best = np.take_along_axis(first, seeds, axis=1)
    prevalence = ((first > _ON_THE_SUBJECT).sum(axis=1) + 1) / (window.size + _IMAGINED_FOR_PREVALENCE)
    # Where hardly anything answers, what is merely like the best answers is seldom one itself.
    feedback = settings.feedback_weight * np.maximum(prevalence / (prevalence + _RARE_SUBJECT), _LEAST_FEEDBACK)
    total = np.full_like(first, np.nan)
    total[:, rows] = first[:, rows] + feedback[:, None] * credit[:, rows] * _likeness_to(seeds, best, window, rows)

    bounds = np.searchsorted(owners, np.arange(1, requests.height))
    breadth, full_cuts = requests["breadth"].to_numpy(), _cuts(best, prevalence, settings.cut)
    relief = np.interp(breadth, [0, _FAIRLY_BROAD], [0, _BREADTH_RELIEF])
    cuts = full_cuts * (1 - relief)
    # Tennis is sport, but isn't football: short of a whole section, relief needs a word of it, and its place.
    withheld = full_cuts * (relief - np.interp(breadth, [_NEARLY_BROAD, 1], [0, _BREADTH_RELIEF]))
    total -= withheld[:, None] * unanchored
    uses = present[:, window.today].astype(bool).toarray()
    return list(map(Scored, total, cuts.tolist(), np.split(shares, bounds), np.split(uses, bounds)))


def _affinity(present: "csr_array", owners: Indices, meaning: Floats) -> Floats:
    """For each request's term, how near the articles that use it are to the request: `copper` beats `prices`."""
    term, article = present.tocoo().coords
    nearness = meaning[owners[term], article] - meaning.mean(axis=1)[owners[term]]
    # A term that few articles use, or none, is taken to be telling: its absence must count against the others.
    total = np.bincount(term, present.data * nearness, len(owners)) + _AFFINITY_DOUBT * _TELLING_AFFINITY
    mean: Floats = total / (present.sum(axis=1) + _AFFINITY_DOUBT)
    return np.maximum(mean, 0) + _LEAST_AFFINITY


def _shares(weights: Floats, rarity: Floats, owners: Indices, is_outline: Flags) -> Floats:
    """Each term's share of its request. No one word sums up a long statement, so there rarity alone decides."""
    trust = np.maximum(is_outline[owners], np.minimum(1, _SHORT_REQUEST / np.bincount(owners)[owners]) ** 2)
    strength = rarity * weights**trust
    shares: Floats = strength / np.bincount(owners, strength)[owners]
    return shares


def _missing_sides(present: "csr_array", owners: Indices, sides: Indices) -> Iterator[tuple[int, Flags, Flags]]:
    """`Earthquakes in Ireland` asks neither for every earthquake nor for all news of Ireland."""
    for request in np.unique(owners[sides == 1]):
        one, other = (np.flatnonzero((owners == request) & (sides == side)) for side in (1, 2))
        yield request, present[one].sum(axis=0) == 0, present[other].sum(axis=0) == 0


def _likeness_to(seeds: Indices, scores: Floats, window: Window, rows: Indices) -> Floats:
    """How like the request's best matches each article at `rows` is. Weak seeds count for little or nothing."""
    from scipy.sparse import csr_array

    weights = (scores - _SEED_FLOOR).clip(0)
    weights /= weights.sum(axis=1, keepdims=True) + _SEED_DOUBT
    starts = np.arange(len(seeds) + 1) * seeds.shape[1]
    blend = csr_array((weights.ravel(), seeds.ravel(), starts), (len(seeds), window.size))

    articles = window.vectors[rows] - window.centre
    by_meaning = (blend @ window.vectors - weights.sum(axis=1)[:, None] * window.centre) @ articles.T
    used = np.unique(seeds)
    by_words = (window.tfidf(rows) @ (blend[:, used] @ window.tfidf(used)).T).T.toarray()
    # A seed may not vouch for itself.
    own = blend[:, rows].toarray() * (1 + _FEEDBACK_BY_MEANING * (articles**2).sum(axis=1))
    likeness: Floats = by_words + _FEEDBACK_BY_MEANING * by_meaning - own
    return likeness


def _cuts(best: Floats, prevalence: Floats, cut: float) -> Floats:
    """Higher where the window has shown how well an answer can score; lower where answers are common, so likelier."""
    proven = np.sort(best, axis=1)[:, -3:].sum(axis=1) / 3
    cuts: Floats = np.maximum(cut, _SHARE_OF_BEST * proven) / (1 + prevalence / _COMMON_SUBJECT)
    return cuts
