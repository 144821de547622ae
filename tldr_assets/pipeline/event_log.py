"""Faster writes to Dagster's SQLite event log."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import dagster as dg
import sqlalchemy

_INDEX_SHARD = "index"
_BUSY_SECONDS = 30


@contextmanager
def pooled_event_log(instance: dg.DagsterInstance) -> Iterator[None]:
    """Keep the log's connections open for a while.

    Dagster makes a new engine for every event, so each one recompiles its SQL and checkpoints the database; that was
    most of a backfill's time. The same events go into the same files. Other kinds of storage are left alone.
    """
    log: Any = instance.event_log_storage
    if not hasattr(log, "conn_string_for_shard") or "run_connection" in vars(log):
        yield
        return
    engines: dict[str, sqlalchemy.Engine] = {}
    unpooled = log.run_connection

    def connect(shard: str) -> AbstractContextManager[sqlalchemy.Connection]:
        if shard not in engines:
            with unpooled(shard):  # creates its tables
                engine = sqlalchemy.create_engine(
                    log.conn_string_for_shard(shard), connect_args={"timeout": _BUSY_SECONDS}
                )
            sqlalchemy.event.listen(engine, "connect", _sync_at_checkpoints)
            engines[shard] = engine
        return engines[shard].begin()

    log.run_connection, log.index_connection = connect, lambda: connect(_INDEX_SHARD)
    try:
        yield
    finally:
        del log.run_connection, log.index_connection
        for engine in engines.values():
            engine.dispose()


def _sync_at_checkpoints(connection: Any, _: object) -> None:
    # With a write-ahead log this can't corrupt the file; a power cut may lose the last events.
    connection.execute("PRAGMA synchronous = NORMAL")
