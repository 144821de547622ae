"""Opening a project folder."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

import polars as pl

from tldr_assets.briefing.embed import Encoder
from tldr_assets.errors import SettingsError
from tldr_assets.project.home import READERS_FILE, REFERENCE_FILE, SETTINGS_FILE, find_home
from tldr_assets.project.lakes import open_lake, require_own_readers
from tldr_assets.project.request_history import RequestHistory
from tldr_assets.project.servers import SERVER_ROLES, open_server
from tldr_assets.project.vectors import project_encoder
from tldr_assets.settings.project import read_settings
from tldr_assets.settings.readers import Roster, read_readers
from tldr_assets.settings.reference import KnownName, read_reference
from tldr_assets.sources.landing import Landing
from tldr_assets.stores.claims import Claims
from tldr_assets.stores.files import Files
from tldr_assets.stores.locks import folder_identity, folder_lock
from tldr_assets.stores.parquet import ParquetStore
from tldr_assets.stores.reports import ReportFolder
from tldr_assets.stores.s3_files import S3Files
from tldr_assets.stores.tables import ServerStore, TableStore
from tldr_assets.tables.table import Role, Table

_NEW_CALENDAR = timedelta(days=30)
_LOCAL_WORK = {"edit"}  # on the folder's own files


class Project:
    """A project's settings and stores. Its files are read once, so open it again to see an edit."""

    def __init__(self, home: str | Path | None = None) -> None:
        self.home = find_home(home)
        if not any((self.home / name).is_file() for name in (SETTINGS_FILE, READERS_FILE)):
            raise SettingsError(
                f"{self.home} is not a project: it has no {SETTINGS_FILE}. "
                "Make one with `tldr-assets init DIR`, or name one with --home."
            )
        self.settings = read_settings(self.home / SETTINGS_FILE, os.environ)
        self.zone = ZoneInfo(self.settings.zone)
        self.data = self.home / "data"
        self._servers: dict[Role, ServerStore] = {}

    @cached_property
    def lake(self) -> Files:
        """The one that the settings choose. If they chose another before, its files are brought over first."""
        return open_lake(self.data, self.settings)

    @cached_property
    def landing(self) -> Landing:
        return Landing(self.lake)

    @cached_property
    def reports(self) -> ReportFolder:
        return ReportFolder(self.lake)

    @cached_property
    def request_history(self) -> RequestHistory:
        return RequestHistory(self.lake)

    @cached_property
    def roster(self) -> Roster:
        return read_readers(self.home / READERS_FILE)

    @cached_property
    def known_names(self) -> tuple[KnownName, ...]:
        return read_reference(self.home / REFERENCE_FILE)

    @cached_property
    def encoder(self) -> Encoder:
        return project_encoder(self)

    def store(self, role: Role) -> TableStore:
        """The role's server, unless another project has it; the lake, if the settings choose none."""
        if role not in self._servers:
            if not (server := open_server(role, self.settings)):
                return ParquetStore(self.lake)
            Claims(self.lake).require_ours(server)
            self._servers[role] = server
        return self._servers[role]

    def read(self, table: Table, days: Sequence[date], columns: Sequence[str] | None = None) -> pl.DataFrame:
        """Those of the days that are stored, from whichever store holds the table."""
        return self.store(table.role).read(table, days, columns)

    def fingerprints(self, table: Table) -> dict[date, str]:
        return self.store(table.role).fingerprints(table)

    def claim_stores(self) -> None:
        """Mark the chosen servers as this project's, before writing to them. The `build` lock does this."""
        for role in SERVER_ROLES:
            if server := self._servers.get(role) or open_server(role, self.settings):
                with self.lock("claim"):
                    Claims(self.lake).renew(server)
                self._servers[role] = server

    def today(self) -> date:
        return datetime.now(self.zone).date()

    def calendar_start(self) -> date:
        return min([self.today() - _NEW_CALENDAR, *self.landing.days()])

    @contextmanager
    def lock(self, name: str, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Keep other processes out of one kind of work, on any machine that shares the lake.

        The holder may take it again; a killed holder frees it.
        """
        lake = None if name in _LOCAL_WORK else self.lake
        with ExitStack() as stack:
            if stack.enter_context(folder_lock(self.data, name, on_wait)):
                if isinstance(lake, S3Files):
                    require_own_readers(self.data, lake, lambda: self.roster)
                    stack.enter_context(lake.lease(name, folder_identity(self.data), on_wait))
                if name == "build":
                    self.claim_stores()
            yield
