"""What the server keeps between requests. Each part notices edits and the days that other processes build."""

import threading
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, cast

import polars as pl

from tldr_assets.project.folder import Project
from tldr_assets.project.home import READERS_FILE, REFERENCE_FILE, SETTINGS_FILE
from tldr_assets.project.knowledge.names import NamesGraph
from tldr_assets.project.search import Searcher
from tldr_assets.tables.table import Table
from tldr_assets.web.rebuilding import Rebuilder

T = TypeVar("T")


class Site:
    def __init__(self, home: str | Path | None, *, login: bool) -> None:
        self._project = Project(home)
        self._login = login
        self._files = self._read_files()
        self._opening = threading.Lock()
        self._days: dict[tuple[str, ...], dict[date, tuple[str, pl.DataFrame]]] = {}
        self._derived: dict[str, tuple[object, Any]] = {}
        self.searcher = Searcher(self._project)
        self.graph = NamesGraph(self._project.home)
        self.rebuilder = Rebuilder(self._project.home)

    @property
    def project(self) -> Project:
        """As its files now stand."""
        with self._opening:
            if (files := self._read_files()) != self._files:
                self._project, self._files = Project(self._project.home), files
            return self._project

    @property
    def needs_login(self) -> bool:
        return self._login or bool(self.project.settings.site.hosts)

    def whole(self, table: Table, *columns: str) -> pl.DataFrame:
        """Some columns of every stored day. Only days that have changed are read again."""
        store, key = self.project.store(table.role), (table.name, *columns)
        held, days = self._days.get(key, {}), {}
        for day, fingerprint in sorted(store.fingerprints(table).items()):
            current = fingerprint and day in held and held[day][0] == fingerprint
            days[day] = held[day] if current else (fingerprint, store.read(table, [day], columns))
        self._days[key] = days
        return pl.concat([table.empty().select(columns), *(rows for _, rows in days.values())])

    def derived(self, name: str, tables: Sequence[Table], make: Callable[[], T], also: object = None) -> T:
        """What `make` gave, until one of the tables changes, or `also` does."""
        version = [self.project.fingerprints(table) for table in tables], also
        if (held := self._derived.get(name)) is None or held[0] != version:
            held = self._derived[name] = version, make()
        return cast(T, held[1])

    def from_journal(self, journal: str, read: Callable[[Project], T]) -> T:
        """A journal is a file per addition, so it is read again only once it has grown."""
        project = self.project
        return self.derived(journal, [], lambda: read(project), also=project.lake.names(f"state/{journal}"))

    def _read_files(self) -> list[bytes]:
        paths = (self._project.home / name for name in (SETTINGS_FILE, READERS_FILE, REFERENCE_FILE))
        return [path.read_bytes() if path.exists() else b"" for path in paths]
