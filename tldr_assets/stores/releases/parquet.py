"""Releases with no server: Parquet files, and a manifest that says which are live."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import polars as pl

from tldr_assets.errors import StoreError
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, read_frame, write_document, write_frame
from tldr_assets.stores.releases.store import Manifest, Publisher, Version, Wanted
from tldr_assets.tables.table import Table

ROWS_PER_PART = 500_000
_MANIFEST = "manifest.json"


class ParquetReleases:
    """A table is `releases/NAME/STAMP/TABLE_YYYYMMDD/`, in parts. Its `bounds` let a filtered read skip most."""

    def __init__(self, files: Files, lock: Callable[[str], AbstractContextManager[object]]) -> None:
        self._files = files
        self._lock = lock

    def manifest(self, release: str) -> Manifest:
        return _Folder(self._files, release).manifest()

    def read(self, version: Version, table: Table, columns: Sequence[str], wanted: Wanted) -> pl.DataFrame:
        folder = _table_folder(version, table)
        bounds = self._frame(f"{folder}/bounds")
        for name in wanted.keys() & table.key:
            values = pl.lit(wanted[name])
            bounds = bounds.filter(pl.col(f"min {name}") <= values.max(), pl.col(f"max {name}") >= values.min())
        tests = [pl.col(name).is_in(values.implode()) for name, values in wanted.items()]
        parts = (self._frame(f"{folder}/{part}", list({*columns, *wanted})) for part in bounds["part"])
        frames = (part.filter(True, *tests).select(columns) for part in parts)
        return pl.concat([table.empty().select(columns), *frames], how="vertical_relaxed")

    @contextmanager
    def publisher(self, release: str) -> Iterator[Publisher]:
        with self._lock(f"release-{release}"):
            yield _Folder(self._files, release)

    def _frame(self, name: str, columns: Sequence[str] | None = None) -> pl.DataFrame:
        if (frame := read_frame(self._files, name, columns)) is None:
            raise StoreError(f"{self._files.location(name)} is missing; publish that date again")
        return frame


@dataclass(frozen=True)
class _Folder:
    files: Files
    release: str

    def manifest(self) -> Manifest:
        return Manifest.parse(self.release, read_document(self.files, f"releases/{self.release}/{_MANIFEST}"))

    def load(self, version: Version, table: Table, frame: pl.DataFrame) -> int:
        folder, keys, bounds, arrived = _table_folder(version, table), pl.col(table.key), [], 0
        for number, start in enumerate(range(0, frame.height or 1, ROWS_PER_PART)):
            name, part = f"{number:05}.parquet", frame.slice(start, ROWS_PER_PART)
            write_frame(self.files, f"{folder}/{name}", part, durable=True)
            bounds.append(
                part.select(keys.min().name.prefix("min "), keys.max().name.prefix("max "), part=pl.lit(name))
            )
            stored = read_frame(self.files, f"{folder}/{name}", table.key[:1])
            arrived += 0 if stored is None else stored.height
        write_frame(self.files, f"{folder}/bounds", pl.concat(bounds), durable=True)
        return arrived

    def commit(self, manifest: Manifest, loaded: Version | None = None) -> None:
        write_document(self.files, f"releases/{self.release}/{_MANIFEST}", manifest.document())

    def sweep(self, manifest: Manifest) -> None:
        stamps = {version.stamp for version in manifest.versions}
        for name in self.files.names(f"releases/{self.release}"):
            if name.count("/") == 2 and name.partition("/")[0] not in stamps:
                self.files.delete(f"releases/{self.release}/{name}")


def _table_folder(version: Version, table: Table) -> str:
    return f"releases/{version.release}/{version.stamp}/{version.dated(table.name)}"
