"""Reaching a Neo4j server, and saying what went wrong without giving its password away."""

import atexit
import logging
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar
from urllib.parse import unquote

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, TransientError

from tldr_assets.errors import SettingsError, StoreError

T = TypeVar("T")

# With no handler, Python would print the driver's account of each failure before our message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

# The login runs to the last @, so a password needn't be escaped.
_URL = re.compile(
    r"(?P<scheme>(?:neo4j|bolt)(?:\+ssc|\+s)?)://(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>(?:[\w.-]+|\[[\da-f:]+\])(?::(?P<port>\d+))?)?(?:/(?P<database>[\w.-]*))?",
    re.IGNORECASE,
)
_CONNECT_SECONDS = 10
_PAUSES_AFTER_DEADLOCK = (0.1, 0.5, 2)
_NO_DATABASE = "Neo.ClientError.Database.DatabaseNotFound"


@dataclass(frozen=True)
class Connection:
    address: str
    user: str
    password: str = field(repr=False)
    database: str | None  # None is the user's home database

    def __str__(self) -> str:
        return self.address + (f"/{self.database}" if self.database else "")

    def transact(self, work: Callable[[neo4j.Transaction], T], *, read_only: bool = False) -> T:
        """Do the work in one transaction, which is committed only if the work returns."""
        try:
            for pause in _PAUSES_AFTER_DEADLOCK:
                with suppress(TransientError):
                    return self._attempt(work, read_only)
                time.sleep(pause)
            return self._attempt(work, read_only)
        except AuthError:
            raise StoreError(
                f"Neo4j at {self} refused the login of {self.user!r}. "
                "Give the right one in the `graph` URL, or in NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except Neo4jError as error:
            raise StoreError(f"Neo4j at {self} refused: {error.message}") from None
        except (DriverError, OSError) as error:
            # The driver's own words, such as "Unable to retrieve routing information", hide the cause.
            raise StoreError(
                f"Can't reach Neo4j at {self} ({type(error).__name__}). Check that it is running, and the `graph` URL."
            ) from None

    def _attempt(self, work: Callable[[neo4j.Transaction], T], read_only: bool) -> T:
        try:
            return self._in_database(self.database, work, read_only)
        except Neo4jError as error:
            if error.code != _NO_DATABASE:
                raise
        try:
            create = "CREATE DATABASE $name IF NOT EXISTS WAIT"
            self._in_database("system", lambda tx: tx.run(create, name=self.database).consume(), read_only=False)
        except Neo4jError:
            raise StoreError(
                f"Neo4j at {self}: there is no such database, and this user or edition can't create one. "
                "Community Edition has only `neo4j`."
            ) from None
        return self._in_database(self.database, work, read_only)

    def _in_database(self, database: str | None, work: Callable[[neo4j.Transaction], T], read_only: bool) -> T:
        driver = _driver(self.address, self.user, self.password)
        mode = neo4j.READ_ACCESS if read_only else neo4j.WRITE_ACCESS
        # The bookmarks make a cluster's readers wait for what we last wrote.
        bookmarks = driver.execute_query_bookmark_manager
        with (
            driver.session(database=database, default_access_mode=mode, bookmark_manager=bookmarks) as session,
            session.begin_transaction() as tx,
        ):
            return work(tx)


def connect(url: str, environment: Mapping[str, str]) -> Connection:
    parts = _parts(url, "`graph`")
    if "host" not in parts and (elsewhere := environment.get("NEO4J_CONNECTION") or environment.get("NEO4J_URI")):
        fallback = _parts(elsewhere, "NEO4J_CONNECTION or NEO4J_URI")
        # Asking for encryption in either place gets it.
        parts = fallback | parts | {"scheme": parts["scheme"] if "+" in parts["scheme"] else fallback["scheme"]}
    return Connection(
        address=f"{parts['scheme'].lower()}://{parts.get('host', 'localhost')}",
        user=parts.get("user") or environment.get("NEO4J_USERNAME") or "neo4j",
        password=parts.get("password") or environment.get("NEO4J_PASSWORD", ""),
        database=parts.get("database") or environment.get("NEO4J_DATABASE") or None,
    )


def _parts(url: str, origin: str) -> dict[str, str]:
    if not (match := _URL.fullmatch(url.strip())) or int(match["port"] or 0) >= 2**16:
        raise SettingsError(f"{origin} should be a URL such as neo4j://user:password@host:7687/database")
    return {name: unquote(part) for name, part in match.groupdict().items() if part}


@cache
def _driver(address: str, user: str, password: str) -> neo4j.Driver:
    driver = neo4j.GraphDatabase.driver(
        address,
        auth=(user, password) if password else None,
        connection_timeout=_CONNECT_SECONDS,
        liveness_check_timeout=0,  # a daemon outlives restarts of the server
        notifications_min_severity="OFF",
        telemetry_disabled=True,
    )
    atexit.register(driver.close)
    return driver
