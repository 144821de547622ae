"""What is recorded about a release, and what every store of releases does."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Protocol, Self

import polars as pl

from tldr_assets.tables.table import Table

# The values that each of these columns may have.
Wanted = Mapping[str, pl.Series]


@dataclass(frozen=True)
class Version:
    """One publication. Publishing its day again makes another, with another stamp."""

    release: str
    day: date
    stamp: str
    published_at: datetime
    rows: Mapping[str, int]
    columns: Mapping[str, Sequence[str]]

    def __hash__(self) -> int:
        return hash(self.stamp)

    def dated(self, table: str) -> str:
        return f"{table}_{self.day:%Y%m%d}"


@dataclass(frozen=True)
class Manifest:
    """A release's versions, oldest first. It changes in the same atomic step as the tables that it describes."""

    release: str
    versions: tuple[Version, ...] = ()
    live_day: date | None = None

    @property
    def live(self) -> Version | None:
        return self.of_day(self.live_day)

    def of_day(self, day: date | None) -> Version | None:
        return next((version for version in self.versions if version.day == day), None)

    def document(self) -> dict[str, Any]:
        return {"live": self.live_day, "versions": self.versions}

    @classmethod
    def parse(cls, release: str, document: dict[str, Any] | None) -> Self:
        if not document:
            return cls(release)
        versions = (
            Version(
                **v | {"day": date.fromisoformat(v["day"]), "published_at": datetime.fromisoformat(v["published_at"])}
            )
            for v in document["versions"]
        )
        return cls(release, tuple(versions), document["live"] and date.fromisoformat(document["live"]))


class Publisher(Protocol):
    """The one writer of a release. If it is killed at any point, readers still see a whole version."""

    def manifest(self) -> Manifest: ...

    def load(self, version: Version, table: Table, frame: pl.DataFrame) -> int:
        """Store the frame where no reader looks, and count the rows that arrived."""

    def commit(self, manifest: Manifest, loaded: Version | None = None) -> None:
        """Record the manifest, put the loaded tables in place, and show readers the live version."""

    def sweep(self, manifest: Manifest) -> None:
        """Remove what we stored for this release and the manifest doesn't list."""


class ReleaseStore(Protocol):
    def manifest(self, release: str) -> Manifest: ...

    def read(self, version: Version, table: Table, columns: Sequence[str], wanted: Wanted) -> pl.DataFrame:
        """Those columns of the wanted rows, in the order of the key."""

    def publisher(self, release: str) -> AbstractContextManager[Publisher]:
        """Waits for any other."""
