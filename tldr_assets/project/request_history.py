"""Which requests each day has. An edit applies from the latest built day on; earlier days keep theirs."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from tldr_assets.digest import digest
from tldr_assets.settings.readers import Roster
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document
from tldr_assets.tables.matching import REQUESTS

_NAME = "state/requests.json"
_WRITTEN = ("day", "reader", "request", "position", "text", "require", "exclude")

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class RequestVersions:
    current: str
    kept: dict[str, str]  # day -> the version that it keeps
    rows: dict[str, Rows]  # version -> its requests

    def version_on(self, day: date) -> str:
        return self.kept.get(day.isoformat(), self.current)

    def requests_on(self, days: Iterable[date]) -> pl.DataFrame:
        """What readers wrote, as rows of `requests`."""
        rows = [row | {"day": day} for day in days for row in self.rows[self.version_on(day)]]
        return pl.DataFrame(rows, schema={name: REQUESTS.schema[name] for name in _WRITTEN})


class RequestHistory:
    def __init__(self, files: Files) -> None:
        self._files = files

    def record(self, roster: Roster, built: Collection[date], apply_to: Collection[date] = ()) -> RequestVersions:
        """Note the requests as they now stand. The days in `apply_to` take them even if they are earlier."""
        document = read_document(self._files, _NAME)
        before = RequestVersions(**document) if document else RequestVersions("", {}, {"": []})
        # A reader whose entry is broken goes on with the requests that last worked.
        broken = roster.faulty_names - {reader.name for reader in roster.readers}
        rows = _rows(roster) + [row for row in before.rows[before.current] if row["reader"] in broken]
        rows.sort(key=lambda row: (row["reader"], row["position"]))
        current = digest(rows)

        kept = dict(before.kept)
        if document and current != before.current and built:
            *earlier, latest = sorted(day.isoformat() for day in built)
            kept = dict.fromkeys(earlier, before.current) | kept
            kept.pop(latest, None)
        released = {day.isoformat() for day in apply_to}
        kept = {day: version for day, version in kept.items() if day not in released}

        versions = {version: before.rows[version] for version in kept.values()} | {current: rows}
        after = RequestVersions(current, kept, versions)
        if after != before:
            write_document(self._files, _NAME, vars(after))
        return after


def _rows(roster: Roster) -> Rows:
    return [
        {
            "reader": reader.name,
            "request": request.title,
            "position": position,
            "text": request.text,
            "require": list(request.require),
            "exclude": list(request.exclude),
        }
        for reader in roster.readers
        for position, request in enumerate(reader.requests, 1)
    ]
