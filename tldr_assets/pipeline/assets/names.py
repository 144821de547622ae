import polars as pl

from tldr_assets.briefing.names import find_mentions
from tldr_assets.briefing.reference import reference_table
from tldr_assets.pipeline.declare import all_days
from tldr_assets.pipeline.step import Step
from tldr_assets.tables.names import MENTIONS, REFERENCE_KNOWLEDGE


@all_days(REFERENCE_KNOWLEDGE, priority=1)
def reference_knowledge(step: Step) -> pl.DataFrame:
    """From reference.yaml: names, their aliases and the links between them."""
    return reference_table(step.project.known_names)


@all_days(MENTIONS, priority=1)
def mentions(step: Step, content: pl.DataFrame, reference_knowledge: pl.DataFrame) -> pl.DataFrame:
    """People, organisations and places, joined to the reference knowledge where it has them."""
    if step.settings.names.method == "rules" or content.is_empty():
        return find_mentions(content, reference_knowledge)
    from tldr_assets.sources.name_models import open_finder

    return find_mentions(content, reference_knowledge, open_finder(step.settings.names, step.project.home))
