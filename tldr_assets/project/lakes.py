"""Opening the lake that the settings choose, and following them when they choose another.

`data/lakes.json` says which lake the folder last used. A project that has only ever been local has no such file.
"""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from tldr_assets.digest import digest
from tldr_assets.errors import StoreError
from tldr_assets.settings.project import Settings
from tldr_assets.settings.readers import Roster
from tldr_assets.stores.files import Files, LocalFiles
from tldr_assets.stores.formats import read_document, write_document
from tldr_assets.stores.locks import folder_lock
from tldr_assets.stores.moving import Contents, mark_in_use, move_lake
from tldr_assets.stores.parquet import ParquetStore
from tldr_assets.stores.s3 import S3Place, open_s3_client
from tldr_assets.stores.s3_files import S3Files
from tldr_assets.tables.report import REPORT

_NAME = "lakes.json"
_LOCAL = "local"

log = logging.getLogger(__name__)


@dataclass
class _Record:
    current: str = _LOCAL  # or "ENDPOINT s3://bucket/prefix/"
    left: dict[str, Contents] = field(default_factory=dict)  # what each earlier lake held when it was left
    joined: bool = False  # the lake was in use already, and this folder has not written to it yet

    @classmethod
    def read(cls, data: Path) -> "_Record":
        return cls(**read_document(LocalFiles(data), _NAME) or {})

    def write(self, data: Path) -> None:
        write_document(LocalFiles(data), _NAME, vars(self))


def open_lake(data: Path, settings: Settings) -> Files:
    lake, address = _chosen(data, settings)
    if _Record.read(data).current != address:
        with folder_lock(data, "build"), folder_lock(data, "collect"):
            if (record := _Record.read(data)).current != address:
                _move(data, settings, record, lake, address)
    return lake


def adopt_lake(data: Path, settings: Settings) -> None:
    """Go on with the chosen lake as it is, bringing nothing over."""
    lake, address = _chosen(data, settings)
    with folder_lock(data, "build"), folder_lock(data, "collect"):
        if (record := _Record.read(data)).current != address or record.joined:
            mark_in_use(lake)
            _Record(address).write(data)


def require_own_readers(data: Path, lake: Files, roster: Callable[[], Roster]) -> None:
    """A new folder on a lake in use is the project on another machine, unless it has none of its readers."""
    if not (record := _Record.read(data)).joined:
        return
    store = ParquetStore(lake)
    known = set(store.read(REPORT, list(store.fingerprints(REPORT)), ["reader"])["reader"])
    if known and known.isdisjoint(reader.name for reader in roster().readers):
        raise StoreError(
            f"{lake.location('')} holds a project with other readers. Give this project a prefix of its own, "
            "or run `tldr-assets adopt` if it is the same one."
        )
    record.joined = False
    record.write(data)


def _move(data: Path, settings: Settings, record: _Record, lake: Files, address: str) -> None:
    lake.folders("landing")  # if it is the new lake that fails, that is all there is to say
    endpoint, _, url = record.current.partition(" ")
    before = _on_s3(url, endpoint, settings) if url else LocalFiles(data)
    try:
        as_left = record.left.pop(address, {})
        record.left[record.current], copied = move_lake(before, lake, as_left)
    except StoreError as error:
        raise StoreError(
            f"The lake was {before.location('')} and is now {lake.location('')}, but can't be moved: {error}. "
            "Set `lake` back, or run `tldr-assets adopt` to go on with the new one as it is."
        ) from None
    if copied and record.left[record.current]:
        log.warning("Copied the lake from %s to %s. The old files were kept.", before.location(""), lake.location(""))
    _Record(address, record.left, joined=not (copied or as_left)).write(data)


def _chosen(data: Path, settings: Settings) -> tuple[Files, str]:
    if not settings.lake:
        return LocalFiles(data), _LOCAL
    lake = _on_s3(settings.lake.get_secret_value(), settings.stores.s3_endpoint, settings)
    return lake, f"{lake.endpoint} {lake.location('')}"


def _on_s3(url: str, endpoint: str | None, settings: Settings) -> S3Files:
    login = digest(*sorted(item for item in os.environ.items() if item[0].startswith(("AWS_", "S3_"))))
    return _shared_s3_files(S3Place.parse(url, os.environ), endpoint, settings.stores.s3_region, login)


@lru_cache(maxsize=8)
def _shared_s3_files(place: S3Place, endpoint: str | None, region: str | None, _login: str) -> S3Files:
    """A project is opened many times in a run. All of them use one client, and know of the same leases."""
    return S3Files(open_s3_client(os.environ, endpoint, region), place)
