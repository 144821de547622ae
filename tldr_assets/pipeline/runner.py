"""Building days in this process."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date

import dagster as dg

from tldr_assets.pipeline.automation.daily import daily_job, range_tags
from tldr_assets.pipeline.factory import build_definitions
from tldr_assets.pipeline.instance import Launcher, launching
from tldr_assets.project.folder import Project
from tldr_assets.project.plan import Run


class Runner:
    def __init__(self, project: Project, launcher: Launcher, on_written: Callable[[str], None]) -> None:
        self._project, self._launcher, self._on_written = project, launcher, on_written
        self._earliest = date.max

    def execute(self, run: Run, tags: Mapping[str, str] | None = None) -> None:
        # A day whose items were withdrawn must be on the calendar until it has been emptied in every store.
        if run.first < self._earliest:
            definitions = build_definitions(self._project, self._on_written, earliest=run.first)
            self._earliest, self._job = run.first, definitions.resolve_job_def(daily_job.name)
        selection = [dg.AssetKey(name) for name in sorted(run.tables)]
        self._launcher.execute(self._job, {**range_tags(run), **(tags or {})}, asset_selection=selection)


@contextmanager
def open_runner(project: Project, on_written: Callable[[str], None] = lambda table: None) -> Iterator[Runner]:
    with launching(project, "build") as launcher:
        yield Runner(project, launcher, on_written)
