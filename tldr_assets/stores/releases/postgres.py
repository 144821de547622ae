"""Releases on Postgres, where one transaction switches the views and the manifest."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from typing import Any

import polars as pl

from tldr_assets.stores.postgres.columns import to_copy
from tldr_assets.stores.postgres.database import Cursor, Database
from tldr_assets.stores.postgres.relations import copy_rows, create_table, read_rows, stored_types
from tldr_assets.stores.releases.sql import Change, SqlReleases, patient_attempts, quoted
from tldr_assets.stores.releases.store import Wanted
from tldr_assets.tables.table import Table

# isort: split
from psycopg import errors, sql


class PostgresReleases(SqlReleases):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url

    def __str__(self) -> str:
        return str(Database(self._url))

    def connect(self) -> "_Session":
        return _Session(self._url)

    def explained(self) -> AbstractContextManager[None]:
        return nullcontext()  # `Database` does it


class _Session:
    def __init__(self, url: str) -> None:
        self._database = Database(url)
        # The lock belongs to a transaction, which outlasts the others, so it has a connection of its own.
        self._lock_database = Database(url)
        self._lock_cursor: Cursor | None = None
        self._open = ExitStack()
        self._open.callback(self._database.close)
        self._open.callback(self._lock_database.close)

    def close(self) -> None:
        self._open.close()

    def lock(self, name: str) -> None:
        self._lock_cursor = self._open.enter_context(self._lock_database.transaction())
        self._lock_cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [name])

    def run(self, statement: str, values: Sequence[Any] | None = None) -> Sequence[tuple[Any, ...]]:
        with self._database.transaction() as cursor:
            cursor.execute(statement, values)
            return cursor.fetchall() if cursor.description else []

    def exists(self, name: str) -> bool:
        return bool(self.run("SELECT to_regclass(quote_ident(%s)) IS NOT NULL", [name])[0][0])

    def comments(self) -> dict[str, str]:
        listing = (
            "SELECT relname, coalesce(obj_description(oid, 'pg_class'), '') FROM pg_class "
            "WHERE relnamespace = to_regnamespace(quote_ident(current_schema()))"
        )
        return dict(self.run(listing))

    def select(self, name: str, table: Table, columns: Sequence[str], wanted: Wanted) -> pl.DataFrame:
        values = {c: each.to_frame(c).select(to_copy(c, each.dtype))[c].to_list() for c, each in wanted.items()}
        tests = [sql.SQL("{} = ANY({})").format(sql.Identifier(column), each) for column, each in values.items()]
        with self._database.transaction() as cursor:
            cursor.execute(f"SELECT FROM {quoted(name)} LIMIT 0")  # a missing table must not read as an empty one
            return read_rows(
                cursor, name, table, columns=columns, where=sql.SQL(" AND ").join(tests) if tests else None
            )

    def create(self, name: str, comment: str, table: Table, frame: pl.DataFrame) -> None:
        with self._database.transaction() as cursor:
            create_table(cursor, name, table)
            _comment(cursor, name, comment)
            copy_rows(cursor, name, frame, freeze=True)
            cursor.execute(f"ALTER TABLE {quoted(name)} ADD PRIMARY KEY ({', '.join(map(quoted, table.key))})")
            cursor.execute(f"ANALYZE {quoted(name)}")

    def switch(self, change: Change) -> None:
        if self._lock_cursor:
            self._lock_cursor.execute("SELECT 1")  # fails if a restart has freed the lock
        names = [name for name in (*change.views, *change.stale_views, *change.tables) if self.exists(name)]
        with self._database.transaction() as cursor:
            if names:
                _take_from_readers(cursor, names)
            for name, loaded in change.tables.items():
                cursor.execute(f"ALTER TABLE IF EXISTS {quoted(name)} RENAME TO {quoted(f'{name}_old')}")
                cursor.execute(f"ALTER TABLE {quoted(loaded)} RENAME TO {quoted(name)}")
            for view in change.stale_views:
                cursor.execute(f"DROP VIEW IF EXISTS {quoted(view)}")
            for view, table in change.views.items():
                _point(cursor, view, table)
            if not stored_types(cursor, change.manifest_table):
                cursor.execute(f"CREATE TABLE {quoted(change.manifest_table)} AS SELECT ''::text AS manifest")
                _comment(cursor, change.manifest_table, change.comment)
            cursor.execute(f"UPDATE {quoted(change.manifest_table)} SET manifest = %s", [change.manifest])


def _take_from_readers(cursor: Cursor, names: Sequence[str]) -> None:
    """Each try ends before a waiting reader looks for a deadlock, after one second, so no reader is ever a victim."""
    for _ in patient_attempts():
        with suppress(errors.QueryCanceled, errors.DeadlockDetected), cursor.connection.transaction():
            cursor.execute("SET LOCAL statement_timeout = 500")
            cursor.execute(f"LOCK {', '.join(map(quoted, names))}")
            cursor.execute("SET LOCAL statement_timeout = DEFAULT")
            return


def _point(cursor: Cursor, view: str, table: str) -> None:
    """Replacing a view keeps its grants and the views on it. That is possible unless columns change or go."""
    create = f"CREATE OR REPLACE VIEW {quoted(view)} AS SELECT * FROM {quoted(table)}"
    try:
        with cursor.connection.transaction():
            cursor.execute(create)
    except errors.InvalidTableDefinition:
        cursor.execute(f"DROP VIEW {quoted(view)}")
        cursor.execute(create)


def _comment(cursor: Cursor, name: str, comment: str) -> None:
    cursor.execute(sql.SQL("COMMENT ON TABLE {} IS {}").format(sql.Identifier(name), comment))
