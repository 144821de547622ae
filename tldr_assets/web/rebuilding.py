"""Bringing the reports up to date after an edit, while the site goes on answering."""

import logging
import threading
from dataclasses import dataclass
from pathlib import Path

from tldr_assets.errors import TldrError
from tldr_assets.project.build import Build
from tldr_assets.project.folder import Project
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.plan import MAP_TABLES, cut_into_runs, find_stale


@dataclass(frozen=True)
class Progress:
    building: bool
    failure: str | None  # of the last rebuild


class Rebuilder:
    """One rebuild at a time. Edits that are made during one share the next."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._changed = threading.Condition()
        self._wanted = self._building = False
        self._failure: str | None = None

    def ask(self) -> None:
        with self._changed:
            self._wanted = True
            if not self._building:
                self._building = True
                threading.Thread(target=self._work, name="rebuild").start()

    def progress(self, wait: float = 0) -> Progress:
        with self._changed:
            self._changed.wait_for(lambda: not self._building, wait)
            return Progress(self._building, self._failure)

    def _work(self) -> None:
        while self._take_turn():
            try:
                build_stale(Project(self._home))
                self._failure = None
            except TldrError as error:
                self._failure = str(error)
            except Exception:
                logging.getLogger(__name__).exception("The rebuild failed")
                self._failure = "The server's log has the cause."

    def _take_turn(self) -> bool:
        with self._changed:
            self._building, self._wanted = self._wanted, False
            self._changed.notify_all()
            return self._building


def build_stale(project: Project) -> None:
    """Through Dagster, as `run` does, but an edit is no reason to fetch feeds or wait for the map or a user's step."""
    from tldr_assets.pipeline.runner import open_runner

    with project.lock("build"):
        build = Build(project)
        work = {day: (tables & RECIPES.keys()) - MAP_TABLES for day, tables in find_stale(build).items()}
        if runs := list(cut_into_runs(work, build)):
            with open_runner(project) as runner:
                for run in runs:
                    runner.execute(run)
