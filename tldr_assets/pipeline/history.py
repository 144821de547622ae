"""Clearing Dagster's history of days whose items were forgotten: its events hold previews of tables and reports."""

import sqlite3
import uuid
from collections.abc import Collection
from contextlib import closing
from datetime import date
from pathlib import Path

import dagster as dg

from tldr_assets.errors import StoreError
from tldr_assets.project.create import prepare_instance

# SQLite leaves deleted rows in the file until it is rewritten.
_REWRITE = "VACUUM; PRAGMA wal_checkpoint(TRUNCATE);"


def erase_history(home: Path, days: Collection[date]) -> None:
    """Delete the runs that built any of the days. The other days that they built stay marked as materialized."""
    folder, keys = prepare_instance(home), {day.isoformat() for day in days}
    with dg.DagsterInstance.from_config(str(folder)) as instance:
        for run in instance.get_runs():
            single = run.tags.get("dagster/partition", "")
            first, last = (run.tags.get(f"dagster/asset_partition_range_{end}", single) for end in ("start", "end"))
            if not run.is_finished or not any(first <= key <= last for key in keys):
                continue
            logs = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION)
            instance.delete_run(run.run_id)
            for built in (entry.asset_materialization for entry in logs):
                if built and built.partition not in keys:
                    instance.report_runless_asset_event(
                        dg.AssetMaterialization(built.asset_key, partition=built.partition)
                    )
            _execute(home, run.run_id, _REWRITE)
            # Dagster keeps a deleted run's check results, and has no call that removes them.
            _execute(home, "index", f"DELETE FROM asset_check_executions WHERE run_id = '{uuid.UUID(run.run_id)}';")


def compact_history(home: Path) -> None:
    """Call it after the rebuild, which replaces the copy that Dagster keeps of each asset's latest event."""
    _execute(home, "index", _REWRITE)


def _execute(home: Path, shard: str, script: str) -> None:
    """On a file of the default event log. Other kinds of storage have none."""
    if (database := prepare_instance(home) / "history" / "runs" / f"{shard}.db").exists():
        try:
            with closing(sqlite3.connect(database, timeout=30)) as connection:
                connection.executescript(script)
        except sqlite3.Error as error:
            raise StoreError(f"Can't clear {database}: {error}") from error
