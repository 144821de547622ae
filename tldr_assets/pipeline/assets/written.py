import polars as pl

from tldr_assets.pipeline.declare import all_days
from tldr_assets.pipeline.step import Step
from tldr_assets.project.written import note_failures, record_start
from tldr_assets.sources.models import folder_version
from tldr_assets.tables.written import WRITTEN_SUMMARIES


@all_days(WRITTEN_SUMMARIES)
def written_summaries(step: Step, report_entries: pl.DataFrame, content: pl.DataFrame) -> pl.DataFrame:
    """Empty unless a model is set under `writing`. If it fails, reports quote instead and the day stays stale."""
    settings, home = step.settings.writing.model_copy(update={"since": record_start(step.build)}), step.project.home
    if not settings.model:
        return WRITTEN_SUMMARIES.empty()
    from tldr_assets.briefing.written import write_summaries
    from tldr_assets.sources.writers import open_writer

    known = step.build.read(WRITTEN_SUMMARIES, step.days)
    version = folder_version(settings.model, home)
    rows = write_summaries(report_entries, content, known, open_writer(settings, home), settings, model_version=version)
    failed = rows.filter(outcome="failed")
    for cause in failed["cause"].unique().sort():
        step.context.log.warning("Quoting instead of writing summaries. %s", cause)
    note_failures(step.build, step.days, set(failed["day"]))
    return rows
