"""Executing the daily job in this process, on the project's instance, so that the run shows in the UI."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import dagster as dg
from sqlalchemy.exc import DBAPIError

from tldr_assets.errors import StoreError, TldrError
from tldr_assets.pipeline.automation.daily import daily_job, range_tags
from tldr_assets.pipeline.event_log import pooled_event_log
from tldr_assets.pipeline.factory import build_definitions
from tldr_assets.project.build import Build
from tldr_assets.project.create import prepare_instance
from tldr_assets.project.folder import Project
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.plan import Run

_LAUNCHED_HERE = {"tldr/launched_by": "command line"}
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Runner:
    def __init__(self, project: Project, instance: dg.DagsterInstance, on_written: Callable[[str], None]) -> None:
        self._instance = instance
        # A day whose items were withdrawn stays on the calendar until it has been emptied in every store.
        build, daily = Build(project), (recipe.table for recipe in RECIPES.values() if recipe.table.daily)
        earliest = min((day for table in daily for day in build.days_with_input(table)), default=None)
        self._job = build_definitions(project, on_written, earliest=earliest).resolve_job_def(daily_job.name)

    def execute(self, run: Run, tags: Mapping[str, str] | None = None) -> None:
        with pooled_event_log(self._instance):
            self._job.execute_in_process(
                instance=self._instance,
                asset_selection=[dg.AssetKey(name) for name in sorted(run.tables)],
                tags={**range_tags(run), **_LAUNCHED_HERE, **(tags or {})},
                run_config=_QUIET,
            )


@contextmanager
def open_runner(project: Project, on_written: Callable[[str], None] = lambda table: None) -> Iterator[Runner]:
    with project.lock("build"), _open_instance(project) as instance:
        # With the lock in hand, any such run that is still going must have been killed.
        unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED]
        for killed in instance.get_runs(dg.RunsFilter(tags=_LAUNCHED_HERE, statuses=unfinished)):
            instance.report_run_failed(killed, "Its process ended before it did.")
        yield Runner(project, instance, on_written)


@contextmanager
def _open_instance(project: Project) -> Iterator[dg.DagsterInstance]:
    logging.root.addFilter(_is_not_a_retry)
    try:
        with dg.DagsterInstance.from_config(str(prepare_instance(project.home))) as instance:
            yield instance
    except TldrError:
        raise
    except Exception as error:  # Dagster wraps its database's errors in several of its own
        cause: BaseException | None = error
        while cause and not isinstance(cause, DBAPIError):
            cause = cause.__cause__ or cause.__context__
        if not isinstance(cause, DBAPIError):
            raise
        words = str(cause.orig).strip().partition("\n")[0]
        raise StoreError(f"Can't record the run in Dagster's database: {words}") from None
    finally:
        logging.root.removeFilter(_is_not_a_retry)


def _is_not_a_retry(record: logging.LogRecord) -> bool:
    """dagster-postgres logs four lines for each of some twenty tries. If all fail, the error says why once."""
    return not str(record.msg).startswith("Retrying failed database connection")
