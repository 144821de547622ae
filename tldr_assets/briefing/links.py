"""Which earlier stories a day's stories follow."""

from datetime import date

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import to_matrix
from tldr_assets.briefing.likeness import Pairs, nearest_pairs, weigh_pairs
from tldr_assets.settings.stories import StorySettings
from tldr_assets.tables.stories import STORY_LINKS

_NEIGHBOURS = 16
_LEAST_COSINE = 0.55


def link_stories(
    day: date,
    *,
    stories: pl.DataFrame,
    embeddings: pl.DataFrame,
    terms: pl.DataFrame,
    mentions: pl.DataFrame,
    settings: StorySettings,
) -> pl.DataFrame:
    """Rows of `story_links`, from the frames of the day and its look-back.

    Two stories are as alike as their closest articles, so that a reprint is recognised whatever it is grouped with.
    """
    start, end = (stories["day"] < day).sum(), (stories["day"] <= day).sum()
    if not 0 < start < end:
        return STORY_LINKS.empty()
    vectors = to_matrix(embeddings["vector"])
    close = nearest_pairs(vectors[start:end], vectors[:start], most=_NEIGHBOURS, least_cosine=_LEAST_COSINE)
    # Earlier articles that are close to none of the day's are not read.
    read = np.concatenate([np.unique(close.right), np.arange(start, end)])
    within = Pairs(np.searchsorted(read, close.left + start), np.searchsorted(read, close.right), close.similarity)
    similarity = weigh_pairs(within, terms[read], mentions).similarity
    earlier = stories[close.right].select(earlier_story_id="story_id", earlier_day="day")
    return (
        stories[close.left + start]
        .hstack(earlier)
        .with_columns(similarity=pl.Series(similarity, dtype=pl.Float64))
        .filter(pl.col("similarity") >= settings.follows)
        .group_by("day", "story_id", "earlier_story_id", "earlier_day")
        .agg(pl.col("similarity").max().round(4))
        .sort("story_id", "earlier_story_id")
    )
