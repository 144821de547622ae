"""Releases on MySQL or MariaDB. They have no transactions for DDL, but one RENAME of many names is atomic."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import polars as pl

from tldr_assets.errors import SettingsError, StoreError
from tldr_assets.extras import extra
from tldr_assets.stores.releases.mysql_rows import definition, from_rows, row_literals
from tldr_assets.stores.releases.sql import Change, SqlReleases, patient_attempts, quoted
from tldr_assets.stores.releases.store import Wanted
from tldr_assets.tables.table import Table

with extra("mysql", "Publishing to MySQL or MariaDB"):
    import pymysql
    from pymysql.constants import ER

_ROWS_PER_BATCH = 100_000


class MysqlReleases(SqlReleases):
    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            parts = urlsplit(url)
            host, port, options = parts.hostname, parts.port or 3306, dict(parse_qsl(parts.query))
        except ValueError:
            host = None
        if not (host and parts.path.strip("/")) or options.keys() - {"ssl_ca"} or "@" in url.partition(parts.netloc)[2]:
            raise SettingsError(
                "releases.url should be mysql://USER:PASSWORD@HOST:PORT/DATABASE, with ?ssl_ca=FILE for TLS; "
                "in a password, write / as %2F, ? as %3F and # as %23"
            )
        self._database = unquote(parts.path.strip("/"))
        self._place = f"MySQL at {host}:{port}/{self._database}"
        self._authority = options.get("ssl_ca")
        user, password = unquote(parts.username or ""), unquote(parts.password or "").encode()
        self._login: dict[str, Any] = {"host": host, "port": port, "user": user, "password": password}

    def __str__(self) -> str:
        return self._place

    def connect(self) -> "_Session":
        try:
            context = ssl.create_default_context(cafile=self._authority) if self._authority else None
        except OSError as error:
            raise SettingsError(f"releases.url: can't read the certificates in {self._authority}: {error}") from None
        connection = pymysql.connect(**self._login, ssl=context, charset="utf8mb4", autocommit=True, connect_timeout=10)
        session = _Session(connection)
        session.run("SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES', time_zone = '+00:00'")
        if not session.run("SELECT 1 FROM information_schema.schemata WHERE schema_name = %s", [self._database]):
            session.run(f"CREATE DATABASE IF NOT EXISTS {quoted(self._database)} CHARACTER SET utf8mb4")
        connection.select_db(self._database)
        return session

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except pymysql.MySQLError as error:
            raise StoreError(f"{self._place}: {error.args[-1] or 'the connection was lost'}") from None


class _Session:
    def __init__(self, connection: "pymysql.Connection[Any]") -> None:
        self._connection = connection

    def close(self) -> None:
        with suppress(pymysql.MySQLError):
            self._connection.close()

    def run(self, statement: str, values: Sequence[Any] | None = None) -> Sequence[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            cursor.execute(statement, values)
            return list(cursor.fetchall())

    def exists(self, name: str) -> bool:
        # Asked of the table itself: the catalogue takes no locks, and can miss one that is being renamed.
        try:
            self.run(f"SELECT 1 FROM {quoted(name)} LIMIT 0")
        except pymysql.ProgrammingError as error:
            if error.args[0] != ER.NO_SUCH_TABLE:
                raise
            return False
        return True

    def comments(self) -> dict[str, str]:
        listing = "SELECT table_name, table_comment FROM information_schema.tables WHERE table_schema = DATABASE()"
        return dict(self.run(listing))

    def select(self, name: str, table: Table, columns: Sequence[str], wanted: Wanted) -> pl.DataFrame:
        schema = pl.Schema({column: table.schema[column] for column in columns})
        tests = " AND ".join(f"{quoted(column)} IN %s" for column in wanted) or "TRUE"
        query = f"SELECT {', '.join(map(quoted, columns))} FROM {quoted(name)} WHERE {tests}"
        with self._connection.cursor(pymysql.cursors.SSCursor) as cursor:
            cursor.execute(query, [values.to_list() or [None] for values in wanted.values()])
            frames = [pl.DataFrame(schema=schema)]
            while rows := cursor.fetchmany(_ROWS_PER_BATCH):
                frames.append(from_rows(rows, schema))
        return pl.concat(frames)

    def create(self, name: str, comment: str, table: Table, frame: pl.DataFrame) -> None:
        # The default collations take `a`, `A` and `a ` for one key.
        collation = "utf8mb4_nopad_bin" if self._is_mariadb() else "utf8mb4_0900_bin"
        options = f"ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE {collation} COMMENT %s"
        self.run(f"CREATE TABLE {quoted(name)} ({definition(table, frame)}) {options}", [comment])
        for batch in frame.iter_slices(_ROWS_PER_BATCH):
            self._connection.begin()
            for rows in row_literals(batch):
                self.run(f"INSERT INTO {quoted(name)} VALUES {rows}")
            self._connection.commit()

    def switch(self, change: Change) -> None:
        # A view can only be made on a table that has its final name. If the live day is being replaced, the first
        # step is the one that readers see; otherwise, the second.
        if change.tables:
            self._rename(change, change.manifest_before_views, change.tables)
        drafts = {view: f"{view}_tldr_new" for view in change.views}
        for view, table in change.views.items():
            self.run(f"CREATE OR REPLACE VIEW {quoted(drafts[view])} AS SELECT * FROM {quoted(table)}")
        self._rename(change, change.manifest, drafts)
        for view in change.stale_views:
            self.run(f"DROP VIEW IF EXISTS {quoted(view)}")

    def lock(self, name: str) -> None:
        while not self.run("SELECT GET_LOCK(MD5(CONCAT(DATABASE(), %s)), 60)", [name])[0][0]:
            continue

    def _is_mariadb(self) -> bool:
        return "MariaDB" in self.run("SELECT version()")[0][0]

    def _rename(self, change: Change, manifest: str, drafts: dict[str, str]) -> None:
        """In one step, give each draft its name and record the manifest."""
        draft = f"{change.manifest_table}_new"
        self._drop(draft)
        holding = "(manifest LONGTEXT) CHARACTER SET utf8mb4 COMMENT %s SELECT %s AS manifest"
        self.run(f"CREATE TABLE {quoted(draft)} {holding}", [change.comment, manifest])
        drafts = drafts | {change.manifest_table: draft}
        displaced = {name: f"{name}_old" if name not in change.views else f"{name}_tldr_old" for name in drafts}
        displaced = {name: displaced[name] for name in drafts.keys() & self.comments().keys()}
        moves = [*displaced.items(), *((draft, name) for name, draft in drafts.items())]
        self._drop(*displaced.values())
        self._when_readers_allow("RENAME TABLE " + ", ".join(f"{quoted(old)} TO {quoted(new)}" for old, new in moves))
        self._drop(*displaced.values())

    def _drop(self, *names: str) -> None:
        listing = "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = DATABASE()"
        for name, kind in self.run(listing):
            if name in names:
                self.run(f"DROP {'VIEW' if kind == 'VIEW' else 'TABLE'} {quoted(name)}")

    def _when_readers_allow(self, statement: str) -> None:
        """It tries often, and waits as little as the server allows.

        If it held one view while waiting for another, MariaDB would make a query of both start again, and that query
        would keep the old definition of the view that it had opened.
        """
        self.run("SET lock_wait_timeout = %s", [0 if self._is_mariadb() else 1])
        for _ in patient_attempts(pause=0.002):
            try:
                self.run(statement)
                return
            except pymysql.OperationalError as error:
                if error.args[0] not in (ER.LOCK_WAIT_TIMEOUT, ER.LOCK_DEADLOCK):
                    raise
