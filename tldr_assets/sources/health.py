"""How each source fared, recorded as it happens, since nobody can ask later whether a feed was down on Monday.

    state/health/DAY/NUMBER-MARK.json

A day's record is replaced, under the next number, only when it changes. So one listing gives every day's version, and
a poll that changes nothing makes nothing stale. MARK says whether the record alone calls for a report.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

import polars as pl

from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document
from tldr_assets.tables.health import SOURCE_HEALTH

Status = Literal["ok", "empty", "stale", "failed"]

_FOLDER = "state/health"
_DUE, _NOTED = "due", "noted"


@dataclass(frozen=True)
class Health:
    """One poll of one source. `ok` says that it brought something new, and then stands for the rest of the day."""

    origin: str
    source: str
    status: Status
    cause: str | None = None

    def __str__(self) -> str:
        return f"{self.source}: {self.cause or self.status}"


class HealthDay(NamedTuple):
    number: int
    report_due: bool  # a live source was polled, or some source failed: either way silence would mislead

    def name(self, day: date) -> str:
        return f"{_FOLDER}/{day}/{self.number:06}-{_DUE if self.report_due else _NOTED}.json"


class HealthLog:
    """Any number of readers may work beside the one writer."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def days(self) -> dict[date, HealthDay]:
        found = {}
        for name in self._files.names(_FOLDER):  # sorted, so the last of a day is its latest
            day, _, file = name.partition("/")
            number, _, mark = file.removesuffix(".json").partition("-")
            if number.isdecimal():
                found[date.fromisoformat(day)] = HealthDay(int(number), mark == _DUE)
        return found

    def read(self, days: Iterable[date]) -> pl.DataFrame:
        listed = self.days()
        rows = [row | {"day": day.isoformat()} for day in days if day in listed for row in self._rows(day, listed[day])]
        frame = pl.DataFrame(rows, schema=dict.fromkeys(SOURCE_HEALTH.schema, pl.String))
        return SOURCE_HEALTH.conform(frame.with_columns(pl.col("day", "last_success").str.to_date("%Y-%m-%d")))

    def record(self, day: date, kind: str, polls: Sequence[Health], *, live: bool) -> None:
        """Replace the day's rows of one kind of source, so a source that is no longer polled leaves them."""
        listed = self.days()
        latest = max((each for each in listed if each <= day), default=None)
        known = self._rows(latest, listed[latest]) if latest and (polls or latest == day) else []
        before = known if latest == day else []
        # The kinds are polled one after another, so the first of a day hasn't yet carried the others over.
        if polls and not any(row["kind"] == kind for row in known):
            earlier = max((each for each in listed if each < day), default=None)
            known = self._rows(earlier, listed[earlier]) if earlier else []
        last = {row["origin"]: row for row in known}
        rows = [row for row in before if row["kind"] != kind]
        rows += [_row(poll, last.get(poll.origin, {}), day) | {"kind": kind, "live": live} for poll in polls]
        rows.sort(key=lambda row: row["origin"])
        if rows != before:
            old = listed.get(day)
            due = any(row["live"] or row["status"] == "failed" for row in rows)
            write_document(self._files, HealthDay(old.number + 1 if old else 1, due).name(day), {"sources": rows})
            if old:
                self._files.delete(old.name(day))

    def _rows(self, day: date, version: HealthDay) -> list[dict[str, Any]]:
        if document := read_document(self._files, version.name(day)):
            return list(document["sources"])
        newer = self.days().get(day, version)  # it was replaced after the listing
        return self._rows(day, newer) if newer != version else []


def _row(poll: Health, last: dict[str, Any], day: date) -> dict[str, Any]:
    today = day.isoformat()
    last_new = today if poll.status == "ok" else last.get("last_new")
    return asdict(poll) | {
        "status": "ok" if poll.status == "empty" and last_new == today else poll.status,
        "last_success": last.get("last_success") if poll.status == "failed" else today,
        "last_new": last_new,
    }
