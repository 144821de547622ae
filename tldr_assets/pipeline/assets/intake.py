import polars as pl

from tldr_assets.briefing.clean import clean_articles
from tldr_assets.pipeline.declare import all_days
from tldr_assets.pipeline.step import Step
from tldr_assets.project.collecting import collect_live, poll_is_due
from tldr_assets.sources.health import HealthLog
from tldr_assets.tables.health import SOURCE_HEALTH
from tldr_assets.tables.intake import CONTENT, RAW_CONTENT, REFUSALS


@all_days(RAW_CONTENT, priority=2)
def raw_content(step: Step) -> pl.DataFrame:
    """What has landed for the day, after collecting new files and, for today, any live sources that are overdue."""
    if step.project.today() in step.days and poll_is_due(step.project):
        collect_live(step.project)
    # The days' versions are listed with their rows, or what another collector lands in between would pass for built.
    with step.project.lock("collect"):
        for refusal in step.build.collect().refused:
            step.context.log.warning("Refused %s", refusal)
        return step.project.landing.read(step.build.landed.keys() & step.days)


@all_days(REFUSALS)
def refusals(step: Step) -> pl.DataFrame:
    """Kept as it stood, and counted in the report."""
    return step.project.landing.refusals(step.days)


@all_days(SOURCE_HEALTH)
def source_health(step: Step) -> pl.DataFrame:
    """As it was recorded on the day. The report's header names those that failed or went stale."""
    return HealthLog(step.project.lake).read(day for day in step.days if day in step.build.landed)


@all_days(CONTENT, priority=2)
def content(step: Step, raw_content: pl.DataFrame) -> pl.DataFrame:
    """The latest version of each item, as plain text, after any enrichment steps of the project's own."""
    articles = clean_articles(raw_content)
    if not any(workflow.enrich for workflow in step.settings.workflows):
        return articles
    from tldr_assets.project.own_workflows import enrich

    return enrich(step.project, articles)
