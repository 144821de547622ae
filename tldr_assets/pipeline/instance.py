"""Executing jobs in this process, on the project's instance, so that their runs show in the UI."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import dagster as dg
from sqlalchemy.exc import DBAPIError

from tldr_assets.errors import StoreError, TldrError
from tldr_assets.pipeline.event_log import pooled_event_log
from tldr_assets.project.create import prepare_instance
from tldr_assets.project.folder import Project

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class Launcher:
    instance: dg.DagsterInstance
    tags: Mapping[str, str]

    def execute(
        self, job: dg.JobDefinition, tags: Mapping[str, str] | None = None, **options: Any
    ) -> dg.ExecuteInProcessResult:
        """A step's error is raised as it is."""
        with pooled_event_log(self.instance):
            return job.execute_in_process(
                instance=self.instance, tags={**self.tags, **(tags or {})}, run_config=_QUIET, **options
            )


@contextmanager
def launching(project: Project, lock: str) -> Iterator[Launcher]:
    """Holds the project's lock of that name."""
    tags = {"tldr/in_process": lock}
    with project.lock(lock), _open_instance(project) as instance:
        # With the lock in hand, any such run that is still going must have been killed.
        unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED]
        for killed in instance.get_runs(dg.RunsFilter(tags=tags, statuses=unfinished)):
            instance.report_run_failed(killed, "Its process ended before it did.")
        yield Launcher(instance, tags)


@contextmanager
def _open_instance(project: Project) -> Iterator[dg.DagsterInstance]:
    logging.root.addFilter(_is_not_a_retry)
    try:
        with dg.DagsterInstance.from_config(str(prepare_instance(project.home))) as instance:
            yield instance
    except TldrError:
        raise
    except Exception as error:  # Dagster wraps its database's errors in several of its own
        if not (cause := next((each for each in _causes(error) if isinstance(each, DBAPIError)), None)):
            raise
        words = str(cause.orig).strip().partition("\n")[0]
        raise StoreError(f"Can't record the run in Dagster's database: {words}") from None
    finally:
        logging.root.removeFilter(_is_not_a_retry)


def _causes(error: BaseException | None) -> list[BaseException]:
    """Dagster raises a step's error again from its own wrapper of it, so the chain may be a ring."""
    chain: list[BaseException] = []
    while error and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _is_not_a_retry(record: logging.LogRecord) -> bool:
    """dagster-postgres logs four lines for each of some twenty tries. If all fail, the error says why once."""
    return not str(record.msg).startswith("Retrying failed database connection")
