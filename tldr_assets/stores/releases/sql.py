"""What releases have in common on every SQL server.

A version's table is `TABLE_YYYYMMDD`, the view `TABLE` shows the live one, and the one row of
`tldr_assets_release_NAME` is the manifest. Our tables carry a comment, and nothing without it is dropped or replaced.
"""

import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import orjson
import polars as pl

from tldr_assets.errors import StoreError
from tldr_assets.stores.formats import FORMAT_VERSION, check_version
from tldr_assets.stores.releases.store import Manifest, Publisher, Version, Wanted
from tldr_assets.tables.table import Table

T = TypeVar("T")

PATIENCE_SECONDS = 300


class Session(Protocol):
    """A connection that commits each statement, and reads `"name"` as an identifier."""

    def run(self, statement: str, values: Sequence[Any] | None = None) -> Sequence[tuple[Any, ...]]: ...

    def exists(self, name: str) -> bool: ...

    def comments(self) -> dict[str, str]:
        """Every table and view, with its comment."""

    def select(self, name: str, table: Table, columns: Sequence[str], wanted: Wanted) -> pl.DataFrame: ...

    def create(self, name: str, comment: str, table: Table, frame: pl.DataFrame) -> None:
        """A new table that holds the frame, indexed by its key."""

    def switch(self, change: "Change") -> None: ...

    def lock(self, name: str) -> None:
        """Wait for it, and hold it until the connection closes."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Change:
    """`tables` maps dated names to the loaded tables that take them; `views`, views to what they show."""

    comment: str
    manifest_table: str
    manifest: str
    tables: dict[str, str]
    views: dict[str, str]
    stale_views: list[str]
    manifest_before_views: str


class SqlReleases(ABC):
    def __init__(self) -> None:
        self._idle: list[Session] = []
        weakref.finalize(self, _close_all, self._idle)

    @abstractmethod
    def connect(self) -> Session: ...

    @abstractmethod
    def explained(self) -> AbstractContextManager[None]:
        """Whatever the server refuses within it is a StoreError."""

    def manifest(self, release: str) -> Manifest:
        return self._reading(lambda session: _Publisher(session, release).manifest())

    def read(self, version: Version, table: Table, columns: Sequence[str], wanted: Wanted) -> pl.DataFrame:
        key = [name for name in table.key if name in version.columns[table.name]]
        name, needed = version.dated(table.name), list({*columns, *key})
        frame = self._reading(lambda session: session.select(name, table, needed, wanted))
        # Sorted here, because servers order text by their own rules.
        return frame.sort(key).select(columns)

    @contextmanager
    def publisher(self, release: str) -> Iterator[Publisher]:
        with self.explained(), closing(self.connect()) as session:
            session.lock(_manifest_table(release))
            yield _Publisher(session, release)

    def _reading(self, read: Callable[[Session], T]) -> T:
        """Connections are kept for the next read. One that has died meanwhile costs only a second try."""
        with suppress(IndexError, StoreError), self.explained():
            return self._read_on(self._idle.pop(), read)
        with self.explained():
            return self._read_on(self.connect(), read)

    def _read_on(self, session: Session, read: Callable[[Session], T]) -> T:
        try:
            result = read(session)
        except BaseException:
            session.close()
            raise
        self._idle.append(session)
        return result


class _Publisher:
    def __init__(self, session: Session, release: str) -> None:
        self._session = session
        self._release = release
        self._comment = f"Published by tldr-assets as {release}"
        self._table = _manifest_table(release)

    def manifest(self) -> Manifest:
        if not self._session.exists(self._table):
            return Manifest(self._release)
        [(text,)] = self._session.run(f"SELECT manifest FROM {quoted(self._table)}")
        document = orjson.loads(text)
        check_version(self._table, document["format"])
        return Manifest.parse(self._release, document)

    def load(self, version: Version, table: Table, frame: pl.DataFrame) -> int:
        name = f"{version.dated(table.name)}_new"
        self._check_ours(self.manifest(), table.name, version.dated(table.name))
        self._session.create(name, self._comment, table, frame)
        return int(self._session.run(f"SELECT count(*) FROM {quoted(name)}")[0][0])

    def commit(self, manifest: Manifest, loaded: Version | None = None) -> None:
        before, live = self.manifest(), manifest.live
        tables = {loaded.dated(name): f"{loaded.dated(name)}_new" for name in loaded.rows} if loaded else {}
        views = {name: live.dated(name) for name in live.rows} if live else {}
        self._check_ours(before, *views)
        stale = [name for name in (before.live.rows if before.live else ()) if name not in views]
        if live == before.live:
            views = {}
        halfway = Manifest(self._release, manifest.versions, before.live_day)
        self._session.switch(Change(self._comment, self._table, _text(manifest), tables, views, stale, _text(halfway)))

    def sweep(self, manifest: Manifest) -> None:
        kept = {self._table, *(version.dated(name) for version in manifest.versions for name in version.rows)}
        for name, comment in self._session.comments().items():
            if comment == self._comment and name not in kept:
                self._session.run(f"DROP TABLE {quoted(name)}")

    def _check_ours(self, manifest: Manifest, *names: str) -> None:
        comments, views = self._session.comments(), manifest.live.rows if manifest.live else ()
        for name in names:
            if comments.get(name, self._comment) != self._comment and name not in views:
                raise StoreError(
                    f"The database already has a {name} that {self._release} didn't make, so nothing was changed. "
                    "Rename it, or publish to another database."
                )


def patient_attempts(pause: float = 0.1) -> Iterator[None]:
    """Turns at taking the views from their readers, with pauses in which queued queries get through."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(pause)
    raise StoreError(f"A query or an open transaction held the views for {PATIENCE_SECONDS} s; they were not switched")


def _close_all(sessions: list[Session]) -> None:
    for session in sessions:
        session.close()


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _manifest_table(release: str) -> str:
    return f"tldr_assets_release_{release}"


def _text(manifest: Manifest) -> str:
    return orjson.dumps({"format": FORMAT_VERSION} | manifest.document()).decode()
