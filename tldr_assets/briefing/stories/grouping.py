"""A day's articles, grouped by the event that they report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.briefing.edits import Edit
from tldr_assets.briefing.embed import to_matrix
from tldr_assets.briefing.stories.likeness import Pairs, Rows, nearest_pairs, weigh_pairs
from tldr_assets.digest import digest
from tldr_assets.settings.stories import StorySettings
from tldr_assets.tables.stories import STORIES

_NEIGHBOURS = 40
_LEAST_COSINE = 0.4
# What a pair counts for when it was too distant to be weighed.
_UNWEIGHED = 0.15
# Between groups this alike, an unweighed pair was crowded out by closer ones, and doesn't count.
_NEAR_COPY = 0.65


def group_stories(
    *,
    content: pl.DataFrame,
    embeddings: pl.DataFrame,
    terms: pl.DataFrame,
    mentions: pl.DataFrame,
    settings: StorySettings,
    edits: Sequence[Edit] = (),
) -> pl.DataFrame:
    """Rows of `stories`, from one day's frames and edits."""
    if content.is_empty():
        return STORIES.empty()
    # Reprints are grouped as one article, so that they stay together and don't outvote the rest.
    original = content.select(pl.coalesce("reprint_of", "content_id")).to_series().to_numpy()
    _, distinct, copy_of = np.unique(original, return_index=True, return_inverse=True)
    vectors = to_matrix(embeddings["vector"])[distinct]
    close = _each_once(nearest_pairs(vectors, vectors, most=_NEIGHBOURS + 1, least_cosine=_LEAST_COSINE))
    weighed = weigh_pairs(close, terms[distinct], mentions, cut=settings.same_event, same_day=True)
    groups = _average_linkage(len(distinct), weighed, settings.same_event)
    if splits := [edit for edit in edits if edit.action == "split"]:
        groups = _split(groups, dict(zip(content["content_id"], copy_of, strict=True)), splits)
    day = str(content["day"][0])
    firsts, story_of = np.unique(groups, return_inverse=True)
    story_ids = pl.Series([digest("story", day, first) for first in original[distinct[firsts]]])
    return content.select("day", "content_id", story_id=story_ids.gather(story_of[copy_of]))


def _split(groups: Rows, row_of: dict[str, int], splits: Sequence[Edit]) -> Rows:
    """The articles of each split leave their groups and form one of their own."""
    labels: dict[str, int] = {}
    groups = groups.copy()
    for edit in splits:
        if edit.content_id in row_of:
            groups[row_of[edit.content_id]] = labels.setdefault(edit.text, len(groups) + len(labels))
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    return first[group_of]


def _each_once(pairs: Pairs) -> Pairs:
    low, high = np.minimum(pairs.left, pairs.right), np.maximum(pairs.left, pairs.right)
    _, first = np.unique(low << 32 | high, return_index=True)
    first = first[low[first] != high[first]]
    return Pairs(low[first], high[first], pairs.similarity[first])


def _average_linkage(size: int, pairs: Pairs, cut: float) -> Rows:
    """For each row, the first row of its group. Each round joins all the groups that are each other's closest."""
    groups = np.arange(size)
    low, high = pairs.left, pairs.right
    total: NDArray[Any] = pairs.similarity.astype(np.float64)
    weighed: NDArray[Any] = np.ones(len(low))
    while True:
        members = np.bincount(groups, minlength=size)
        # An article has only so many neighbours, so the halves of a very large story can't show every pair.
        smaller, larger = np.minimum(members[low], members[high]), np.maximum(members[low], members[high])
        expected = np.maximum(weighed, smaller * np.minimum(larger, _NEIGHBOURS // 2))
        average = (total + (expected - weighed) * _UNWEIGHED) / expected
        average = np.where(total >= _NEAR_COPY * weighed, total / weighed, average)
        ranked = np.flatnonzero(average >= cut)
        if not len(ranked):
            return groups
        ranked = ranked[np.argsort(-average[ranked], kind="stable")]
        places = np.arange(len(ranked))
        best = np.full(size, len(ranked))
        np.minimum.at(best, low[ranked], places)
        np.minimum.at(best, high[ranked], places)
        mutual = ranked[(best[low[ranked]] == places) & (best[high[ranked]] == places)]

        joins = np.arange(size)
        joins[high[mutual]] = low[mutual]
        groups, low, high = joins[groups], joins[low], joins[high]
        apart = low != high
        keys, merged = np.unique((np.minimum(low, high) << 32 | np.maximum(low, high))[apart], return_inverse=True)
        low, high = np.divmod(keys, 1 << 32)
        total, weighed = np.bincount(merged, total[apart]), np.bincount(merged, weighed[apart])
