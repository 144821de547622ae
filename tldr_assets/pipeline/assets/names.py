import polars as pl

from tldr_assets.briefing.reference import reference_table
from tldr_assets.pipeline.declare import all_days
from tldr_assets.pipeline.step import Step
from tldr_assets.project.cluster.models import map_mentions
from tldr_assets.tables.names import MENTIONS, REFERENCE_KNOWLEDGE


@all_days(REFERENCE_KNOWLEDGE, priority=1)
def reference_knowledge(step: Step) -> pl.DataFrame:
    """From reference.yaml: names, their aliases and the links between them."""
    return reference_table(step.project.known_names)


@all_days(MENTIONS, priority=1)
def mentions(step: Step, content: pl.DataFrame, reference_knowledge: pl.DataFrame) -> pl.DataFrame:
    """People, organisations and places, joined to the reference knowledge where it has them."""
    return map_mentions(step.project, step.mapper, content, reference_knowledge)
