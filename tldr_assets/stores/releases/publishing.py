"""Publishing, rolling back, pruning and reading, on any store."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any, TypeVar

import polars as pl

from tldr_assets.errors import NotFoundError, StoreError, TableError
from tldr_assets.stores.releases.store import Manifest, ReleaseStore, Version, Wanted
from tldr_assets.stores.releases.whereabouts import Whereabouts, left_in
from tldr_assets.tables.release import Release
from tldr_assets.tables.table import Table

T = TypeVar("T")


class VersionGoneError(NotFoundError):
    """A version was replaced or pruned after it was looked up."""


class Releases:
    """Threads may share one."""

    def __init__(self, store: ReleaseStore, whereabouts: Whereabouts | None = None) -> None:
        self._store, self._whereabouts = store, whereabouts

    def publish(
        self, release: Release, day: date, frames: Mapping[Table, pl.DataFrame], *, even_if_older: bool = False
    ) -> Version:
        """Validate and store the day's version, in place of any that it had. It goes live unless a later day is."""
        frames = release.conform(frames)
        rows = {table.name: frame.height for table, frame in frames.items()}
        columns = {table.name: frame.columns for table, frame in frames.items()}
        version = Version(release.name, day, uuid.uuid4().hex[:12], datetime.now(UTC), rows, columns)
        with self._store.publisher(release.name) as publisher:
            before = publisher.manifest()
            publisher.sweep(before)
            for table, frame in frames.items():
                if (arrived := publisher.load(version, table, frame)) != frame.height:
                    raise StoreError(f"{arrived:,} of {table.name}'s {frame.height:,} rows arrived; nothing changed")
            versions = sorted([version, *(v for v in before.versions if v.day != day)], key=lambda v: v.day)
            after = Manifest(release.name, tuple(versions), day if even_if_older else max(day, before.live_day or day))
            publisher.commit(after, version)
            if self._whereabouts:
                self._whereabouts.note(release.name)
            publisher.sweep(after)
        return version

    def roll_back(self, release: Release, to: date | None = None) -> Version:
        """Make that day's version live, or else the one before the live one."""
        with self._store.publisher(release.name) as publisher:
            manifest = publisher.manifest()
            live = self._live(manifest)
            earlier = [version.day for version in manifest.versions if version.day < live.day]
            if not (target := manifest.of_day(to or max(earlier, default=None))):
                which, days = f"of {to}" if to else f"before {live.day}", (str(v.day) for v in manifest.versions)
                raise NotFoundError(f"{release.name} has no version {which}. It has {', '.join(days)}.")
            publisher.commit(replace(manifest, live_day=target.day))
        return target

    def prune(self, release: Release, keep: int) -> list[Version]:
        """Remove all but the newest `keep` versions and the live one, and return those that went."""
        with self._store.publisher(release.name) as publisher:
            manifest = publisher.manifest()
            old = manifest.versions[: max(len(manifest.versions) - keep, 0)]
            if removed := [version for version in old if version != manifest.live]:
                manifest = replace(manifest, versions=tuple(v for v in manifest.versions if v not in removed))
                publisher.commit(manifest)
            publisher.sweep(manifest)
        return removed

    def copy_from(self, other: "Releases", release: Release) -> None:
        """Publish each of the other's versions here, and make the same day live."""
        manifest = other.manifest(release)
        for version in manifest.versions:
            tables = (table for table in release.tables if table.name in version.rows)
            self.publish(release, version.day, {table: other.read(version, table) for table in tables})
        if manifest.live_day:
            self.roll_back(release, manifest.live_day)

    def manifest(self, release: Release) -> Manifest:
        return self._store.manifest(release.name)

    def live(self, release: Release) -> Version | None:
        """One small read, so cheap to poll. Versions are hashable, to key a cache."""
        return self.manifest(release).live

    def with_live(self, release: Release, use: Callable[[Version], T]) -> T:
        """What `use` makes of the live version. If that is replaced or pruned under it, it starts again."""
        while True:
            version = self._live(self.manifest(release))
            try:
                return use(version)
            except VersionGoneError:
                if self._holds(version):
                    raise

    def read(
        self,
        version: Version,
        table: Table,
        *,
        where: Mapping[str, Any] | None = None,
        columns: Sequence[str] | None = None,
    ) -> pl.DataFrame:
        """One version's table, in the order of its key. `where` gives a column's value, or a list of them."""
        if table.name not in version.rows:
            raise NotFoundError(f"The {version.day} version of {version.release} has no {table.name}")
        columns, stored = list(columns or table.schema), version.columns[table.name]
        if unknown := sorted({*columns} - {*table.schema} | {*(where or ())} - {*stored}):
            raise TableError(f"{table.name} has no column {', '.join(unknown)}")
        try:
            frame = self._store.read(version, table, [c for c in columns if c in stored], _wanted(table, where or {}))
        except StoreError:
            self._check_held(version)
            raise
        # A dated table keeps its name when it is replaced, so only the manifest can tell whose rows these were.
        self._check_held(version)
        return pl.concat([table.empty().select(columns), frame], how="diagonal_relaxed")

    def _holds(self, version: Version) -> bool:
        return version in self._store.manifest(version.release).versions

    def _check_held(self, version: Version) -> None:
        if not self._holds(version):
            raise VersionGoneError(f"The {version.day} version of {version.release} has been replaced or pruned")

    def _live(self, manifest: Manifest) -> Version:
        if manifest.live:
            return manifest.live
        if self._whereabouts and (place := self._whereabouts.elsewhere().get(manifest.release)):
            raise NotFoundError(left_in(manifest.release, place))
        raise NotFoundError(f"Nothing has been published as {manifest.release} yet")


def _wanted(table: Table, where: Mapping[str, Any]) -> Wanted:
    """A value that the column's type can't hold matches no row, whatever a server would coerce it to."""
    wanted = {}
    for name, value in where.items():
        values = list(value) if isinstance(value, list | tuple | set | frozenset | pl.Series) else [value]
        wanted[name] = pl.Series(values, dtype=table.schema[name], strict=False).drop_nulls()
    return wanted
