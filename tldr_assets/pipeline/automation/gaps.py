"""Ranking missing articles when a new dump appears, and once a quarter."""

import dagster as dg

from tldr_assets.errors import TldrError
from tldr_assets.pipeline.gaps import DUMP_DATES, JOB, PAIRS, gap_definitions, partition_of
from tldr_assets.pipeline.part import Part
from tldr_assets.project.folder import Project
from tldr_assets.project.gaps.dumps import find_dumps

_SECONDS_BETWEEN_LOOKS = 3600
_NOT_SET = "`pairs`, `sitelinks` and `pageviews` under `gaps` are not all set."


@Part
def gaps(project: Project, calendar: dg.DailyPartitionsDefinition) -> dg.Definitions:
    home = project.home

    def is_set(project: Project) -> bool:
        settings = project.settings.gaps
        return bool(settings.pairs and settings.sitelinks and settings.pageviews)

    def requests(project: Project, instance: dg.DagsterInstance) -> list[dg.RunRequest]:
        dumps, pairs = find_dumps(project), project.settings.gaps.pairs
        instance.add_dynamic_partitions(str(DUMP_DATES.name), [str(dumps.day)])
        instance.add_dynamic_partitions(str(PAIRS.name), [str(pair) for pair in pairs])
        return [dg.RunRequest(f"{dumps.stamp} {pair}", partition_key=partition_of(dumps.day, pair)) for pair in pairs]

    @dg.sensor(
        job_name=JOB, minimum_interval_seconds=_SECONDS_BETWEEN_LOOKS, default_status=dg.DefaultSensorStatus.RUNNING
    )
    def new_dumps(context: dg.SensorEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Builds each configured pair once for each version of the dumps."""
        project = Project(home)
        if not (is_set(project) and project.settings.gaps.watch):
            return dg.SkipReason("`gaps.watch` is off." if is_set(project) else _NOT_SET)
        try:
            return requests(project, context.instance)
        except TldrError as error:  # last month's pageviews come a few days into this one
            return dg.SkipReason(f"Waiting for the dumps: {error}")

    @dg.schedule(
        job_name=JOB,
        cron_schedule="0 2 10 1,4,7,10 *",
        execution_timezone=project.settings.zone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def gaps_every_quarter(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Builds each configured pair from the current dumps."""
        return requests(project, context.instance) if is_set(project := Project(home)) else dg.SkipReason(_NOT_SET)

    return dg.Definitions.merge(
        gap_definitions(home), dg.Definitions(sensors=[new_dumps], schedules=[gaps_every_quarter])
    )
