"""Building days in this process."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import dagster as dg

from tldr_assets.pipeline.automation.daily import daily_job, range_tags
from tldr_assets.pipeline.factory import build_definitions
from tldr_assets.pipeline.instance import Launcher, launching
from tldr_assets.project.build import Build
from tldr_assets.project.folder import Project
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.plan import Run


class Runner:
    def __init__(self, project: Project, launcher: Launcher, on_written: Callable[[str], None]) -> None:
        self._launcher = launcher
        # A day whose items were withdrawn stays on the calendar until it has been emptied in every store.
        build, daily = Build(project), (recipe.table for recipe in RECIPES.values() if recipe.table.daily)
        earliest = min((day for table in daily for day in build.days_with_input(table)), default=None)
        self._job = build_definitions(project, on_written, earliest=earliest).resolve_job_def(daily_job.name)

    def execute(self, run: Run, tags: Mapping[str, str] | None = None) -> None:
        selection = [dg.AssetKey(name) for name in sorted(run.tables)]
        self._launcher.execute(self._job, {**range_tags(run), **(tags or {})}, asset_selection=selection)


@contextmanager
def open_runner(project: Project, on_written: Callable[[str], None] = lambda table: None) -> Iterator[Runner]:
    with launching(project, "build") as launcher:
        yield Runner(project, launcher, on_written)
