"""How common each topic is, and which are common enough to measure."""

import numpy as np
import polars as pl

from tldr_assets.settings.research import ResearchSettings


def ancestry(hierarchy: pl.DataFrame) -> pl.DataFrame:
    """Each lowest-level topic as `tag`, with itself and each one above it as `topic_id`."""
    steps = [hierarchy.filter(level="topic").select("topic_id", tag="topic_id")]
    while steps[-1].height and len(steps) < hierarchy["level"].n_unique():
        steps.append(steps[-1].join(hierarchy, on="topic_id").select(topic_id="parent_id", tag="tag").drop_nulls())
    return pl.concat(steps)


def count_topics(work_topics: pl.DataFrame, topic_hierarchy: pl.DataFrame, settings: ResearchSettings) -> pl.DataFrame:
    """Rows of `topic_frequency`. If the commonest topics tie at the percentile, they pass, so that some always do."""
    tags = work_topics.lazy().select(work=pl.col("work_id").rank("dense"), tag="topic_id")
    counts = tags.join(ancestry(topic_hierarchy).lazy(), on="tag").group_by("topic_id").agg(pl.col("work").n_unique())
    topics = topic_hierarchy.join(counts.rename({"work": "papers"}).collect(), on="topic_id")
    rivals, bar = topics.filter(level=settings.level)["papers"].to_numpy(), 0
    if len(rivals) and settings.topic_percentile:
        bar = min(int(np.percentile(rivals, settings.topic_percentile)), int(rivals.max()) - 1)
    return topics.with_columns(measured=(pl.col("level") == settings.level) & (pl.col("papers") > bar))
