"""Noticing files as they arrive, and building their days."""

from collections.abc import Iterator

import dagster as dg

from tldr_assets.digest import digest
from tldr_assets.pipeline.automation.daily import daily_job, range_tags
from tldr_assets.pipeline.part import Part
from tldr_assets.project import collecting
from tldr_assets.project.build import Build
from tldr_assets.project.file_sources import folders_of
from tldr_assets.project.folder import Project
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.plan import cut_into_runs, find_stale
from tldr_assets.sources.collect import list_files
from tldr_assets.sources.ledger import read_ledger


@Part
def files(project: Project, calendar: dg.DailyPartitionsDefinition) -> dg.Definitions:
    home, calendar_start = project.home, calendar.start.date()

    @dg.op
    def land_files(context: dg.OpExecutionContext) -> None:
        """A file or folder that can't be read is logged, and fails neither the others nor the run."""
        collected = collecting.collect_files(Project(home))
        for fault in [*collected.refused, *(health for health in collected.health if health.cause)]:
            context.log.warning("%s", fault)
        context.add_output_metadata(
            {"files": collected.files, "new items": collected.new, "revisions": collected.revised}
        )

    @dg.job(description="Lands what is new in the inbox and the other folders. It builds nothing.")
    def collect_files() -> None:
        land_files()

    @dg.sensor(
        jobs=[collect_files, daily_job],
        minimum_interval_seconds=project.settings.intake.watch_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def new_files(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Lands new files and, at its next look, builds the days that they made stale."""
        project = Project(home)
        ledger = read_ledger(project.lake)
        found, _ = list_files(home, project.landing, folders_of(project))
        # A look has a minute, and a large file takes longer to land, so landing is a run of its own.
        changed = [
            (at, file.stamp) for at, file in found.items() if at not in ledger or ledger[at]["stamp"] != file.stamp
        ]
        changed += [(at, "gone") for at, seen in ledger.items() if seen["refused"] and at not in found]
        landed = digest(calendar_start, *((origin, seen["checksum"]) for origin, seen in ledger.items()))
        if changed:
            yield dg.RunRequest(job_name=collect_files.name, run_key=digest(landed, *changed))

        if context.cursor and context.cursor != landed:
            build = Build(project)
            stale = find_stale(build)
            if stale and min(stale) < calendar_start:
                context.log.warning("Input from %s is before the calendar; reload the definitions.", min(stale))
            for run in cut_into_runs({day: RECIPES for day in stale if day >= calendar_start}, build):
                yield dg.RunRequest(job_name=daily_job.name, tags=range_tags(run))
        context.update_cursor(landed)

    return dg.Definitions(jobs=[collect_files], sensors=[new_files])
