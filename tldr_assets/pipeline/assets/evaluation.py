from datetime import date

import polars as pl

from tldr_assets.briefing.evaluation import overall
from tldr_assets.pipeline.declare import each_day
from tldr_assets.pipeline.step import Step
from tldr_assets.project.evaluation import keys_of
from tldr_assets.tables.evaluation import EVALUATION


@each_day(EVALUATION, priority=-1)
def evaluation(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame:
    """The day's matches and entries against the evaluation keys. Each measure's mean is plotted."""
    rows = keys_of(step.build).judge(day, frames)
    if rows.height:
        step.show(day, overall(rows))
    return rows
