"""The daily job, and the schedule that keeps it up to date."""

from collections.abc import Iterator
from datetime import timedelta
from threading import Thread

import dagster as dg

from tldr_assets.pipeline.part import Part
from tldr_assets.project.build import Build
from tldr_assets.project.collecting import collect_files
from tldr_assets.project.folder import Project
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.own_steps import NOTEBOOKS, WORKFLOWS
from tldr_assets.project.plan import Run, cut_into_runs, find_stale

_SECONDS_TO_COLLECT = 20

daily_job = dg.define_asset_job(
    "daily_report",
    selection=dg.AssetSelection.assets(*RECIPES) | dg.AssetSelection.groups(WORKFLOWS, NOTEBOOKS),
    description="Builds every table and report for a day or a range of days. It sends nothing.",
)


def range_tags(run: Run) -> dict[str, str]:
    if run.first == run.last:
        return {"dagster/partition": run.first.isoformat()}
    return {
        "dagster/asset_partition_range_start": run.first.isoformat(),
        "dagster/asset_partition_range_end": run.last.isoformat(),
    }


@Part
def daily(project: Project, calendar: dg.DailyPartitionsDefinition) -> dg.Definitions:
    at, home, calendar_start = project.settings.build_at, project.home, calendar.start.date()

    @dg.schedule(
        job=daily_job,
        cron_schedule=f"{at.minute} {at.hour} * * *",
        execution_timezone=project.settings.zone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def every_morning(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
        """Builds yesterday, today so far, and every earlier day that was missed or has gone stale."""
        # A tick has a minute. The run itself polls overdue feeds, and collects whatever this leaves unfinished.
        collector = Thread(target=collect_files, args=(Project(home),), daemon=True)
        collector.start()
        collector.join(_SECONDS_TO_COLLECT)
        build = Build(Project(home))
        today = context.scheduled_execution_time.date()
        days = {today - timedelta(1), today, *find_stale(build)}
        if early := [day for day in days if day < calendar_start]:
            context.log.warning("Input from %s is before the calendar; reload the definitions.", min(early))
        for run in cut_into_runs({day: RECIPES for day in days if calendar_start <= day <= today}, build):
            yield dg.RunRequest(run_key=f"{run.first}/{run.last}", tags=range_tags(run))

    return dg.Definitions(jobs=[daily_job], schedules=[every_morning])
