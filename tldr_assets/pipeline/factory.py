"""The one factory for a project's Definitions, used by Dagster's UI, the command line and the tests."""

import warnings
from collections.abc import Callable
from datetime import date

import dagster as dg

from tldr_assets.discover import discover
from tldr_assets.pipeline import assets, automation
from tldr_assets.pipeline.declare import Declared
from tldr_assets.pipeline.own_steps import own_assets
from tldr_assets.pipeline.part import Part
from tldr_assets.pipeline.resources import project_resources
from tldr_assets.project.build import Build
from tldr_assets.project.folder import Project
from tldr_assets.tables.intake import RAW_CONTENT


def build_definitions(
    project: Project, on_written: Callable[[str], None] = lambda table: None, *, earliest: date | None = None
) -> dg.Definitions:
    """`on_written` is told each table's name as it is stored. The calendar reaches back at least to `earliest`."""
    build = Build(project)
    # A day whose items were withdrawn stays on the calendar until it has been emptied.
    start = min([project.calendar_start(), earliest or date.max, *build.landed, *build.days_with_input(RAW_CONTENT)])
    calendar = dg.DailyPartitionsDefinition(start_date=start.isoformat(), timezone=project.settings.zone, end_offset=1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*`backfill_policy`", dg.BetaWarning)
        declared = [*discover(assets.__name__, Declared), *own_assets(build)]
        daily = [each.to_asset(calendar, project.settings.look_back_days) for each in declared]
        parts = [
            part.define(project, calendar) for home in (assets, automation) for part in discover(home.__name__, Part)
        ]
    # Steps take milliseconds; a process for each would take seconds.
    core = dg.Definitions(
        assets=daily, resources=project_resources(project.home, on_written), executor=dg.in_process_executor
    )
    return dg.Definitions.merge(core, *parts)
