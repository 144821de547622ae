"""Executing jobs in this process, on the project's instance, so that their runs show in the UI."""

import errno
import logging
import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import dagster as dg
from sqlalchemy.exc import DBAPIError

from tldr_assets.errors import StoreError, TldrError
from tldr_assets.pipeline.event_log import pooled_event_log
from tldr_assets.project.create import prepare_instance
from tldr_assets.project.folder import Project
from tldr_assets.stores.locks import folder_lock, under_way

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
_SQLITE_IS_FULL = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")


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
    with project.lock(lock), under_way(project.data, f"{lock}-runs"), _open_instance(project) as instance:
        # With the lock in hand, any such run that is still going must have been killed.
        unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED]
        for killed in instance.get_runs(dg.RunsFilter(tags=tags, statuses=unfinished)):
            instance.report_run_failed(killed, "Its process ended before it did.")
        yield Launcher(instance, tags)


@contextmanager
def _open_instance(project: Project) -> Iterator[dg.DagsterInstance]:
    folder = prepare_instance(project.home)
    logging.root.addFilter(_is_not_a_retry)
    try:
        if not project.settings.stores.dagster:
            _create_databases(project, folder)
        with redirect_stderr(_Quieted(sys.stderr)), dg.DagsterInstance.from_config(str(folder)) as instance:
            yield instance
    except TldrError:
        raise
    except Exception as error:  # Dagster wraps its database's errors in several of its own
        causes = _causes(error)
        if not (cause := next((each.orig for each in causes if isinstance(each, DBAPIError)), None)):
            raise
        if ours := next((each for each in causes if isinstance(each, StoreError)), None):
            raise ours from None  # a full disk stopped the step first, and then the record of that
        is_full = getattr(cause, "sqlite_errorname", "") in _SQLITE_IS_FULL
        words = os.strerror(errno.ENOSPC) if is_full else str(cause).strip().partition("\n")[0]
        place = f" in {folder}" if isinstance(cause, sqlite3.Error) else ""
        raise StoreError(f"Can't record the run in Dagster's database{place}: {words}") from None
    finally:
        logging.root.removeFilter(_is_not_a_retry)


def _create_databases(project: Project, folder: Path) -> None:
    """Aside, and then moved in. Dagster takes a database that it had half created for a whole one of an old version."""
    draft = folder / ".databases.part"
    if (folder / "history").exists() and not draft.exists():
        return
    with folder_lock(project.data, "dagster"):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        with dg.DagsterInstance.local_temp(str(draft)) as instance:
            _ = instance.run_storage, instance.event_log_storage, instance.schedule_storage  # each is made on first use
        for name in ("schedules", "history"):
            if not (folder / name).exists():
                (draft / name).rename(folder / name)
        shutil.rmtree(draft)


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


@dataclass(eq=False)
class _Quieted:
    """Dagster prints the SQL of each event that it can't store, and then raises the error, which says why once."""

    stream: TextIO

    def write(self, text: str) -> int:
        return 0 if text[:35] == "Exception while writing logger call" else self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)
