import polars as pl

from tldr_assets.pipeline.declare import all_days
from tldr_assets.pipeline.step import Step
from tldr_assets.tables.written import WRITTEN_SUMMARIES


@all_days(WRITTEN_SUMMARIES)
def written_summaries(step: Step, report_entries: pl.DataFrame, content: pl.DataFrame) -> pl.DataFrame:
    """Empty unless a model is set under `writing`."""
    return WRITTEN_SUMMARIES.empty()
