"""Collecting from live sources, often, since they keep only their latest items."""

from collections import Counter

import dagster as dg

from tldr_assets.pipeline.part import Part
from tldr_assets.project.collecting import collect_live, has_live_sources
from tldr_assets.project.folder import Project


@Part
def collection(project: Project, calendar: dg.DailyPartitionsDefinition) -> dg.Definitions:
    home, minutes = project.home, project.settings.fetching.every_minutes

    @dg.op
    def poll_live_sources(context: dg.OpExecutionContext) -> None:
        """A source that fails is logged and recorded, and fails neither the others nor the run."""
        collected = collect_live(Project(home))
        for health in collected.health:
            if health.cause:
                context.log.warning("%s", health)
        statuses = Counter(str(health.status) for health in collected.health)
        context.add_output_metadata({"new items": collected.new, "revisions": collected.revised, **statuses})

    @dg.job(description="Lands what the feeds and other live sources have now. It builds nothing.")
    def collect() -> None:
        poll_live_sources()

    @dg.schedule(
        job=collect,
        cron_schedule=f"*/{minutes} * * * *" if minutes < 60 else "0 * * * *",
        execution_timezone=project.settings.zone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def collect_often(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Collects from live sources, if there are any."""
        if not has_live_sources(Project(home).settings):
            return dg.SkipReason("The project has no live sources.")
        # Only a queued run counts: one that was killed can stay STARTED for ever.
        if context.instance.get_runs_count(dg.RunsFilter(job_name=collect.name, statuses=[dg.DagsterRunStatus.QUEUED])):
            return dg.SkipReason("A collection is waiting already.")
        return dg.RunRequest()

    return dg.Definitions(jobs=[collect], schedules=[collect_often])
