"""Delivery, apart from building: no backfill or rerun can send anything."""

from collections import Counter

import dagster as dg

from tldr_assets.pipeline.part import Part
from tldr_assets.project.folder import Project


@Part
def delivery(project: Project, calendar: dg.DailyPartitionsDefinition) -> dg.Definitions:
    home = project.home

    @dg.op
    def send_due_editions(context: dg.OpExecutionContext) -> None:
        """Fails, once everyone else has theirs, if an edition was not accepted."""
        from tldr_assets.project import delivering

        outcomes = delivering.deliver(Project(home))
        for outcome in outcomes:
            (context.log.error if outcome.status == "failed" else context.log.info)("%s", outcome)
        counts: dict[str, int] = Counter(outcome.status for outcome in outcomes)
        if failed := [str(outcome) for outcome in outcomes if outcome.status == "failed"]:
            raise dg.Failure("\n".join(failed), metadata=dict(counts))
        context.add_output_metadata(counts)

    @dg.job(description="Sends each edition that is due or failed before, once. It builds nothing.")
    def deliver() -> None:
        send_due_editions()

    @dg.schedule(job=deliver, cron_schedule="*/5 * * * *", default_status=dg.DefaultScheduleStatus.RUNNING)
    def deliver_when_due(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Looks at each reader's days, hour and zone as they now stand, so a change needs no reload."""
        from tldr_assets.project.delivering import has_work

        if context.instance.get_runs_count(dg.RunsFilter(job_name=deliver.name, statuses=[dg.DagsterRunStatus.QUEUED])):
            return dg.SkipReason("A delivery is waiting already.")
        if not has_work(Project(home), context.scheduled_execution_time):
            return dg.SkipReason("No edition is due.")
        return dg.RunRequest()

    return dg.Definitions(jobs=[deliver], schedules=[deliver_when_due])
