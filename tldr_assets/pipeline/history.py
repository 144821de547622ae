"""Clearing Dagster's history of days whose items were forgotten: its events hold previews of tables and reports."""

import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from datetime import date
from pathlib import Path

import dagster as dg

from tldr_assets.project.create import prepare_instance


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
            _scrub(folder / "history" / "runs" / f"{run.run_id}.db")
    _scrub(folder / "history" / "runs" / "index.db")


def _scrub(database: Path) -> None:
    """SQLite leaves deleted rows in the file until it is rewritten. Other kinds of storage have no such file."""
    if database.exists():
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(database, timeout=30)) as connection:
            connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
