"""A connection to one database, whose errors are clear and hold no secret."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from tldr_assets.errors import SettingsError, StoreError

Cursor = psycopg.Cursor[tuple[Any, ...]]

# Without these, a server that has vanished is waited for until the system gives up, which takes hours.
_DEFAULTS = {
    "application_name": "tldr-assets",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}
_BAD_URL = (
    "A Postgres address should be postgresql://USER:PASSWORD@HOST:PORT/DATABASE; "
    "in a password, write @ as %40, / as %2F and % as %25"
)


class Database:
    """Connects on first use, creating the database if it is missing, and again after the server has restarted."""

    def __init__(self, url: str) -> None:
        self._parts = _Hidden(_DEFAULTS | _parse(url) | {"client_encoding": "UTF8"})
        self._connection: psycopg.Connection | None = None
        self._turn = threading.RLock()

    def __str__(self) -> str:
        host, port, name = (self._parts.get(part, "") for part in ("host", "port", "dbname"))
        return f"postgresql://{host}{port and ':'}{port}/{name}"

    @contextmanager
    def transaction(self) -> Iterator[Cursor]:
        """All of the block's statements, or none. Threads take turns, and a nested block is a savepoint."""
        with self._turn:
            try:
                connection = self._live_connection()
                with connection.transaction(), connection.cursor() as cursor:
                    yield cursor
            except psycopg.Error as error:
                raise StoreError(f"Can't use {self}: {_cause(error)}") from None

    def version(self) -> str:
        with self.transaction() as cursor:
            return f"PostgreSQL {cursor.connection.info.server_version // 10_000}"

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _live_connection(self) -> psycopg.Connection:
        if self._connection:
            if self._connection.info.transaction_status is psycopg.pq.TransactionStatus.INTRANS:
                return self._connection
            with suppress(psycopg.OperationalError):
                self._connection.execute("")
                return self._connection
            self._connection.close()
        try:
            connection = self._connect()
        except psycopg.OperationalError as error:
            # A failed connection carries no error code, but its message quotes a missing database in any language.
            name = self._parts.get("dbname")
            if not name or name not in str(error).rpartition("failed:")[2] or not self._create(name):
                raise
            connection = self._connect()
        weakref.finalize(self, connection.close)
        connection.execute("SET extra_float_digits = 3")  # floats are read back to the last bit
        self._connection = connection
        return connection

    def _connect(self, **changes: Any) -> psycopg.Connection:
        # Prepared statements would not survive a pooler.
        return psycopg.connect(autocommit=True, prepare_threshold=None, **(self._parts | changes))

    def _create(self, name: str) -> bool:
        """False if the server won't let us in to try."""
        try:
            connection = self._connect(dbname="postgres")
        except psycopg.OperationalError:
            return False
        with connection, suppress(psycopg.errors.DuplicateDatabase, psycopg.errors.UniqueViolation):
            connection.execute(
                sql.SQL("CREATE DATABASE {} ENCODING UTF8 TEMPLATE template0").format(sql.Identifier(name))
            )
        return True


class _Hidden(dict[str, Any]):
    def __repr__(self) -> str:
        return "{…}"


def _parse(url: str) -> dict[str, Any]:
    scheme, _, rest = url.partition("://")
    login = rest.partition("?")[0].rpartition("@")[0]
    # With a bare @ or / in it, part of the password would be taken for the host, and shown.
    if scheme.casefold().partition("+")[0] not in ("postgresql", "postgres") or "@" in login or "/" in login:
        raise SettingsError(_BAD_URL)
    try:
        parts = conninfo_to_dict(f"postgresql://{rest}")
    except psycopg.Error:
        raise SettingsError(_BAD_URL) from None
    if "@" in f"{parts.get('host')}{parts.get('dbname')}" or not str(parts.get("port", 0)).replace(",", "").isdigit():
        raise SettingsError(_BAD_URL)
    return parts


def _cause(error: psycopg.Error) -> str:
    words = error.diag.message_primary or str(error).partition("\n")[0].rpartition("failed:")[2]
    words = " ".join(words.replace("FATAL:", "").split())
    if "password" in words or "authentication" in words:
        return f"the server refused the login ({words})"
    if isinstance(error, psycopg.OperationalError) and not error.sqlstate and "FATAL" not in str(error):
        return f"the server doesn't answer ({words})"
    return words
