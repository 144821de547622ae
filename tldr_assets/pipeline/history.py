"""Clearing Dagster's history of days whose items were forgotten: its events hold previews of tables and reports."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Any

import dagster as dg
import sqlalchemy

from tldr_assets.errors import StoreError
from tldr_assets.pipeline.instance import launching
from tldr_assets.project.create import prepare_instance
from tldr_assets.project.folder import Project

_DELETE_CHECKS = sqlalchemy.text("DELETE FROM asset_check_executions WHERE run_id = :run")


def erase_history(home: Path, days: Collection[date]) -> None:
    """Delete the runs that built any of the days. The other days that they built stay marked as materialized."""
    keys = {day.isoformat() for day in days}
    with launching(Project(home), "build") as launcher:  # which ends the runs that were killed, so that they go too
        instance = launcher.instance
        log: Any = instance.event_log_storage
        for run in instance.get_runs():
            single = run.tags.get("dagster/partition", "")
            first, last = (run.tags.get(f"dagster/asset_partition_range_{end}", single) for end in ("start", "end"))
            if not run.is_finished or not any(first <= key <= last for key in keys):
                continue
            logs = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION)
            # Dagster keeps a deleted run's check results, and has no call that removes them.
            with log.index_connection() as connection:
                connection.execute(_DELETE_CHECKS, {"run": run.run_id})
            instance.delete_run(run.run_id)
            for built in (entry.asset_materialization for entry in logs):
                if built and built.partition not in keys:
                    instance.report_runless_asset_event(
                        dg.AssetMaterialization(built.asset_key, partition=built.partition)
                    )
            _compact(home, run.run_id)


def compact_history(home: Path) -> None:
    """Call it after the rebuild, which replaces the copy that Dagster keeps of each asset's latest event."""
    _compact(home, "index")


def _compact(home: Path, shard: str) -> None:
    """SQLite leaves deleted rows in the file until it is rewritten. Other kinds of storage have no such file."""
    if (database := prepare_instance(home) / "history" / "runs" / f"{shard}.db").exists():
        try:
            with closing(sqlite3.connect(database, timeout=30)) as connection:
                connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
        except sqlite3.Error as error:
            raise StoreError(f"Can't clear {database}: {error}") from error
