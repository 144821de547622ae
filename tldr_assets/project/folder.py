"""Opening a project folder."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

from filelock import FileLock, Timeout

from tldr_assets.briefing.embed import Encoder
from tldr_assets.errors import SettingsError
from tldr_assets.project.home import READERS_FILE, REFERENCE_FILE, SETTINGS_FILE, find_home
from tldr_assets.project.request_history import RequestHistory
from tldr_assets.settings.project import read_settings
from tldr_assets.settings.readers import Roster, read_readers
from tldr_assets.settings.reference import KnownName, read_reference
from tldr_assets.sources.landing import Landing
from tldr_assets.sources.models import open_encoder
from tldr_assets.stores.files import Files, LocalFiles
from tldr_assets.stores.parquet import ParquetStore
from tldr_assets.stores.reports import ReportFolder
from tldr_assets.stores.tables import TableStore
from tldr_assets.tables.table import Role

_NEW_CALENDAR = timedelta(days=30)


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
        self.lake: Files = LocalFiles(self.data)
        self.landing = Landing(self.lake)
        self.reports = ReportFolder(self.lake)
        self.request_history = RequestHistory(self.lake)

    @cached_property
    def roster(self) -> Roster:
        return read_readers(self.home / READERS_FILE)

    @cached_property
    def known_names(self) -> tuple[KnownName, ...]:
        return read_reference(self.home / REFERENCE_FILE)

    @property
    def encoder(self) -> Encoder:
        return open_encoder(self.settings.embeddings, self.home)

    def store(self, role: Role) -> TableStore:
        return ParquetStore(self.lake)

    def today(self) -> date:
        return datetime.now(self.zone).date()

    def calendar_start(self) -> date:
        return min([self.today() - _NEW_CALENDAR, *self.landing.days()])

    @contextmanager
    def lock(self, name: str, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Keep other processes out of one kind of work. The holder may take it again; a killed holder frees it."""
        lock = FileLock(self.data / "locks" / f"{name}.lock", is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
