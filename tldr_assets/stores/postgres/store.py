"""The warehouse: each table under its own name, and each day's fingerprint in `tldr_assets_days`."""

from collections.abc import Mapping, Sequence
from datetime import date

import polars as pl
from psycopg import sql

from tldr_assets.stores.formats import FORMAT_VERSION, check_version
from tldr_assets.stores.postgres.database import Cursor, Database
from tldr_assets.stores.postgres.relations import (
    copy_rows,
    create_table,
    is_as_declared,
    read_rows,
    require_ours,
    stored_types,
)
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.table import Table

_BOOKS = """
CREATE TABLE IF NOT EXISTS tldr_assets_store (format integer NOT NULL, claim text NOT NULL);
CREATE TABLE IF NOT EXISTS tldr_assets_days (
    table_name text, day date, fingerprint text NOT NULL, PRIMARY KEY (table_name, day)
)
"""


class PostgresStore:
    """A day's rows and its fingerprint change in one transaction. Reading needs no right but SELECT."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def __str__(self) -> str:
        return str(self.database)

    def fingerprints(self, table: Table) -> dict[date, str]:
        with self.database.transaction() as cursor:
            if self._read_claim(cursor) is None or not stored_types(cursor, table.name):
                return {}
            cursor.execute(
                "SELECT day - %s, fingerprint FROM tldr_assets_days WHERE table_name = %s ORDER BY day",
                [date.min, table.name],
            )
            return {date.fromordinal(number + 1): fingerprint for number, fingerprint in cursor}

    def read(self, table: Table, days: Sequence[date], columns: Sequence[str] | None = None) -> pl.DataFrame:
        with self.database.transaction() as cursor:
            if self._read_claim(cursor) is None or not (table.daily or UNDATED in days):
                return table.empty().select(columns or pl.all())
            require_ours(cursor, table.name)
            return read_rows(cursor, table.name, table, days if table.daily else None, columns)

    def write(self, table: Table, frames: Mapping[date, pl.DataFrame], fingerprints: Mapping[date, str]) -> None:
        with self.database.transaction() as cursor:
            self._prepare(cursor, table)
        delete = sql.SQL("DELETE FROM {} WHERE day = {}" if table.daily else "DELETE FROM {}")
        for day, frame in frames.items():
            with self.database.transaction() as cursor:
                # This comes first because it locks the row: another writer of the day waits, then replaces ours.
                cursor.execute(
                    "INSERT INTO tldr_assets_days VALUES (%s, %s, %s) "
                    "ON CONFLICT (table_name, day) DO UPDATE SET fingerprint = excluded.fingerprint",
                    [table.name, day, fingerprints[day]],
                )
                cursor.execute(delete.format(sql.Identifier(table.name), day))
                if frame.height:
                    copy_rows(cursor, table.name, frame)

    def claim(self) -> str:
        with self.database.transaction() as cursor:
            return self._read_claim(cursor) or ""

    def replace_claim(self, old: str, new: str) -> bool:
        with self.database.transaction() as cursor:
            self._open_books(cursor)
            return cursor.execute("UPDATE tldr_assets_store SET claim = %s WHERE claim = %s", [new, old]).rowcount > 0

    def _read_claim(self, cursor: Cursor) -> str | None:
        """None if nothing was ever written here."""
        if not stored_types(cursor, "tldr_assets_store"):
            return None
        if not (row := cursor.execute("SELECT format, claim FROM tldr_assets_store").fetchone()):
            return None
        check_version(str(self), row[0])
        return str(row[1])

    def _open_books(self, cursor: Cursor) -> None:
        # Postgres lets two sessions that create the same table collide.
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext('tldr_assets_store'))")
        if self._read_claim(cursor) is None:
            cursor.execute(_BOOKS)
            cursor.execute("INSERT INTO tldr_assets_store VALUES (%s, '')", [FORMAT_VERSION])

    def _prepare(self, cursor: Cursor, table: Table) -> None:
        self._open_books(cursor)
        require_ours(cursor, table.name)
        if not stored_types(cursor, table.name):  # if someone dropped it, its days went with it
            cursor.execute("DELETE FROM tldr_assets_days WHERE table_name = %s", [table.name])
        if not is_as_declared(cursor, table.name, table):
            create_table(cursor, table.name, table)
