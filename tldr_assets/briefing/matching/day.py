"""One day's matches."""

from collections.abc import Collection, Iterator
from datetime import date
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from tldr_assets.briefing.matching.known import Connection, KnownNames, names_asked_for
from tldr_assets.briefing.matching.learning import Lesson, Teacher
from tldr_assets.briefing.matching.rules import Rules
from tldr_assets.briefing.matching.scoring import DECIMALS, Flags, Scored, score_requests
from tldr_assets.briefing.matching.why import explain
from tldr_assets.briefing.matching.window import Floats, Window
from tldr_assets.briefing.reference import ReferencePath
from tldr_assets.settings.matching import MatchingSettings
from tldr_assets.tables.matching import MATCHES

_BEST_KEPT = 10
# Bounds the memory that scores take, however many requests and articles there are.
_SCORES_AT_ONCE = 1_000_000
# In cuts. A fainter connection is no reason worth giving.
_TELLING_CONNECTION = 0.1
# A name can make an article relevant, but adds little more, or requests for names would take every shared story.
_BEYOND_THE_CUT = 0.15
_KNOWN_NEWS = 0.9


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
    ratings: pl.DataFrame | None = None,
    also: Collection[str] = (),
) -> pl.DataFrame:
    """Rows of `matches`. `embeddings` and `terms` also hold the look-back; the other frames hold the day alone.

    `ratings` are as `Teacher` takes them. The articles in `also` get rows however low they score.
    """
    if requests.is_empty() or content.is_empty():
        return MATCHES.empty()
    window = Window(day, embeddings, terms)
    rules = Rules(content)
    named, reference, mentions = names_asked_for(requests["query"], reference, mentions)
    known = KnownNames(reference, mentions, content, window, settings.graph_hops) if any(named) else None
    teacher = Teacher(ratings, window) if ratings is not None and ratings.height and settings.rating_weight else None
    # Only learning looks at the scores of earlier days.
    to_score = np.arange(window.size) if teacher else window.today
    scores = (
        scored
        for batch in requests.iter_slices(1 + _SCORES_AT_ONCE // window.size)
        for scored in score_requests(batch, window, settings, to_score)
    )
    content_ids = content["content_id"].to_list()
    asked_for = content["content_id"].is_in(list(also)).to_numpy()
    rows = []
    for request, names, scored in zip(requests.drop("vector").iter_rows(named=True), named, scores, strict=True):
        connections = known.evidence(names, request["terms"], scored.shares) if known and names else {}
        unrated, paths = _with_names(scored.scores[window.today], scored.cut, connections, settings.graph_weight)
        scored.scores[window.today] = unrated
        lesson = teacher.lesson(request["reader"], request["request"], scored.scores - scored.cut) if teacher else None
        todays = scored._replace(scores=unrated)
        rows += [
            (day, request["reader"], request["request"], content_ids[article], *verdict)
            for article, *verdict in _decide(request, todays, paths, lesson, rules, asked_for, settings)
        ]
    return MATCHES.conform(pl.DataFrame(rows, schema=MATCHES.schema, orient="row"))


def _with_names(
    scores: Floats, cut: float, connections: dict[int, Connection], weight: float
) -> tuple[Floats, dict[int, ReferencePath]]:
    """The scores with the evidence of names added, and the paths that are worth giving as a reason."""
    scores, paths = scores.copy(), {}
    for article, (strength, path) in connections.items():
        evidence = weight * strength * cut
        needed = min(evidence, max(cut - scores[article], 0))
        scores[article] += needed + _BEYOND_THE_CUT * (evidence - needed)
        if evidence >= _TELLING_CONNECTION * cut:
            paths[article] = path
    return scores, paths


def _decide(
    request: dict[str, Any],
    scored: Scored,
    paths: dict[int, ReferencePath],
    lesson: Lesson | None,
    rules: Rules,
    asked_for: Flags,
    settings: MatchingSettings,
) -> Iterator[tuple[int, float, bool, float, str | None, str]]:
    """The articles worth keeping for one request, each with its score, relevance, margin, failed rule and why."""
    lift = settings.rating_weight * lesson.lift if lesson else np.zeros_like(scored.scores)
    scores = scored.scores + lift
    if lesson:  # known news goes last, but isn't hidden: it may have changed
        scores -= _KNOWN_NEWS * lesson.familiar * (scores - scored.cut).clip(0)
    scores, margins = scores.round(DECIMALS), (scores - scored.cut).round(DECIMALS)

    blocked_by = rules.blocked_by(request["require"], request["exclude"])
    ranking = np.argsort(-scores, kind="stable")
    # Blocked articles stay, so that a reader can learn what a rule hid, but they don't crowd out the best others.
    kept = (margins >= 0) | asked_for
    kept[ranking[:_BEST_KEPT]] = True
    kept[ranking[~blocked_by[ranking].astype(bool)][:_BEST_KEPT]] = True

    words = list(zip(request["words"], scored.shares.tolist(), strict=True))
    articles = np.flatnonzero(kept)
    for article, score, margin, used in zip(
        *(values.tolist() for values in (articles, scores[articles], margins[articles], scored.uses.T[articles])),
        strict=True,
    ):
        why = explain(list(compress(words, used)), paths.get(article), reaches_cut=margin >= 0, lift=lift[article])
        yield article, score, margin >= 0 and not blocked_by[article], margin, blocked_by[article], why
