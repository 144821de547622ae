"""Which earlier stories a day's stories follow."""

from datetime import date

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import to_matrix
from tldr_assets.briefing.stories.likeness import Pairs, nearest_pairs, weigh_pairs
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
    # An earlier day may be only partly built, so the frames are lined up by key.
    key = ["day", "content_id"]
    for name, table in (("vector_row", embeddings), ("terms_row", terms)):
        stories = stories.join(table.select(key).with_row_index(name), on=key, maintain_order="left")
    start, end = int((stories["day"] < day).sum()), int((stories["day"] <= day).sum())
    if not 0 < start < end:
        return STORY_LINKS.empty()
    vectors = to_matrix(embeddings["vector"])[stories["vector_row"].to_numpy()]
    close = nearest_pairs(vectors[start:end], vectors[:start], most=_NEIGHBOURS, least_cosine=_LEAST_COSINE)
    # Earlier articles that are close to none of the day's are not read.
    read = np.concatenate([np.unique(close.right), np.arange(start, end)])
    within = Pairs(np.searchsorted(read, close.left + start), np.searchsorted(read, close.right), close.similarity)
    similarity = weigh_pairs(
        within, terms[stories["terms_row"].gather(read)], mentions, cut=settings.follows
    ).similarity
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
