"""Collecting: land whatever is new in a project's inbox and folders."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from zoneinfo import ZoneInfo

from tldr_assets.digest import digest
from tldr_assets.errors import InputError, TldrError
from tldr_assets.settings.intake import Columns, IntakeSettings
from tldr_assets.settings.sources import FolderSource
from tldr_assets.sources.articles import Article, read_articles
from tldr_assets.sources.folders import INBOX, Folder, Found, LocalFolder, checksum_of
from tldr_assets.sources.formats import READERS
from tldr_assets.sources.health import Health, Status
from tldr_assets.sources.identity import identify
from tldr_assets.sources.lander import Delivery, Lander
from tldr_assets.sources.landing import Landing
from tldr_assets.sources.ledger import OpenRow, Seen, read_ledger, unread, write_ledger
from tldr_assets.sources.records import Refusal
from tldr_assets.sources.unfinished import ends_in_mid_line, is_growing, table_size
from tldr_assets.sources.withdrawal import finish_withdrawal, withdraw


@dataclass
class Collected:
    new: int = 0
    revised: int = 0
    files: int = 0  # read this time, because they were new or had changed
    forgotten: int = 0  # items in those files that were left out, because `forget` withdrew them
    refused: list[Refusal] = field(default_factory=list)  # all that still stand, not only this time's
    health: list[Health] = field(default_factory=list)  # of each source but the inbox

    def add(self, lander: Lander) -> None:
        self.new += lander.new
        self.revised += lander.revised
        self.forgotten += lander.forgotten


def list_files(home: Path, landing: Landing, folders: Sequence[Folder]) -> tuple[dict[str, Found], dict[str, str]]:
    """The files by origin, and by path why any folder can't be listed. An inner folder's settings win."""
    found: dict[str, Found] = {}
    failures: dict[str, str] = {}
    lake = re.compile(rf"{re.escape(landing.files.location('').rstrip('/'))}/(landing|state|tables|reports|releases)/")
    inbox = LocalFolder(FolderSource(path=INBOX), home)
    for folder in [inbox, *sorted(folders, key=lambda each: each.source.path)]:
        try:
            found |= {file.origin: file for file in folder.files() if not lake.match(file.origin)}
        except TldrError as error:
            failures[folder.source.path] = _as_cause(error)
    return found, failures


def collect(
    home: Path,
    landing: Landing,
    settings: IntakeSettings,
    zone: ZoneInfo,
    now: datetime,
    folders: Sequence[Folder] = (),
) -> Collected:
    """The caller sees to it that one collector runs at a time."""
    finish_withdrawal(landing)
    before = read_ledger(landing.files)
    found, failures = list_files(home, landing, folders)
    # The files of a folder that is out of reach are not gone.
    seen = {origin: old for origin, old in before.items() if any(_is_in(origin, path) for path in failures)}
    readable = digest(*READERS, bool(find_spec("pyarrow")))
    ways = {each.source.path: each.source.laid_over(settings) for each in folders}
    readings = []
    for origin, file in found.items():
        own, old = ways.get(file.source.path, settings), before.get(origin) or unread()
        rules, columns = f"{readable} {own.date_order} {file.source.format}", {k: v for k, v in own.columns if v}
        checksum = old["checksum"] if file.stamp and old["stamp"] == file.stamp else file.checksum()
        seen[origin] = old | {"stamp": file.stamp}
        same_way = old["columns"] == columns and (old["rules"] == rules or not old["refused"])
        if not (checksum and old["checksum"] == checksum and same_way):
            seen[origin] |= {"checksum": checksum, "rules": rules, "columns": columns, "open_row": None}
            readings.append(_Reading(file, own, old, seen[origin], zone, now))

    collected = Collected(files=len(readings))
    gone = {origin: old for origin, old in before.items() if origin not in seen}
    if readings or any(old["refused"] for old in gone.values()):
        withdraw(landing, {version for reading in readings for version in reading.misread()})
        lander = Lander(landing, now)
        _land(lander, readings, gone)
        collected.add(lander)
    if seen != before:
        write_ledger(landing.files, seen)

    collected.refused = [Refusal(origin, *fault) for origin, file in seen.items() for fault in file["refused"]]
    if INBOX in failures:
        collected.refused.append(Refusal(INBOX, "", failures[INBOX]))
    for path in ways:
        fresh = any(reading.seen["items"] and _is_in(reading.file.origin, path) for reading in readings)
        status: Status = "failed" if path in failures else "ok" if fresh else "empty"
        collected.health.append(Health(path, path, status, failures.get(path)))
    return collected


@dataclass
class _Reading:
    """A file that is new, has changed, or is now to be read another way."""

    file: Found
    settings: IntakeSettings
    old: Seen
    seen: Seen
    zone: ZoneInfo
    now: datetime

    def entries(self) -> Iterator[Article | Refusal]:
        try:
            with self.file.on_disk() as path:
                size = table_size(path, self.file.origin)
                entries = self._read(path, self.settings)
                yield from self._minding_the_last(entries, path, size) if size else entries
        except (InputError, OSError) as error:
            self.seen["checksum"] = ""  # so it is tried again
            yield Refusal(self.file.origin, "", _as_cause(error))

    def misread(self) -> set[int]:
        """The versions that an earlier reading landed and that the file never meant."""
        row, remapped = self.old["open_row"], self.old["columns"] != self.seen["columns"]
        remapped &= bool(self.old["items"]) and self.old["checksum"] == self.seen["checksum"]
        if not (row or remapped):
            return set()
        try:
            with self.file.on_disk() as path:
                if remapped:
                    as_before = self.settings.model_copy(update={"columns": Columns(**self.old["columns"])})
                    return set(self._versions(path, as_before)).difference(self._versions(path, self.settings))
                if row and checksum_of(path, row["size"]) == row["checksum"]:  # it has only been added to
                    with path.open("rb") as stream:
                        stream.seek(row["size"])
                        went_on = stream.read(1) not in b"\r\n"
                    if went_on and row["version"] not in self._versions(path, self.settings):
                        return {row["version"]}
        except (InputError, OSError):  # reading it will name the cause
            pass
        return set()

    def note(self, delivery: Delivery) -> None:
        self.seen["items"] = delivery.items
        self.seen["refused"] = [[each.place, each.cause, "", each.items] for each in delivery.refused]
        if delivery.refused and not delivery.last_day:
            self.seen["rules"] = ""  # there is no day to show it on yet, so it is read again next time

    def _minding_the_last(
        self, entries: Iterator[Article | Refusal], path: Path, size: int
    ) -> Iterator[Article | Refusal]:
        last = None
        for entry in entries:
            yield from [last] if last else []
            last = entry
        if is_growing(path, size, wait=not self.file.origin.startswith("s3://")):
            self.seen["checksum"] = self.seen["stamp"] = ""  # its last row waits for the next collection
        elif last:
            if isinstance(last, Article) and ends_in_mid_line(path, size):
                self.seen["open_row"] = OpenRow(
                    version=identify(last).version, size=size, checksum=checksum_of(path, size)
                )
            yield last

    def _read(self, path: Path, settings: IntakeSettings) -> Iterator[Article | Refusal]:
        return read_articles(self.file.input_file(path), settings, self.zone, self.now.astimezone(self.zone).date())

    def _versions(self, path: Path, settings: IntakeSettings) -> Iterator[int]:
        return (identify(each).version for each in self._read(path, settings) if isinstance(each, Article))


def _land(lander: Lander, readings: list[_Reading], gone: dict[str, Seen]) -> None:
    by_checksum = {old["checksum"]: origin for origin, old in gone.items() if old["checksum"]}
    deliveries = []
    for reading in readings:
        if former := by_checksum.pop(reading.seen["checksum"], None):
            reading.seen["former_origins"] = [*gone.pop(former)["former_origins"], former]
        deliveries.append(lander.land(reading.file.origin, reading.entries(), former))
    for origin, old in gone.items():
        if old["refused"] and not old["items"]:  # taking away a file that gave nothing is a fix
            lander.land(origin, [])
    lander.finish()
    for reading, delivery in zip(readings, deliveries, strict=True):
        reading.note(delivery)


def _as_cause(error: Exception) -> str:
    return str(error)[:1].lower() + str(error)[1:]


def _is_in(origin: str, path: str) -> bool:
    return f"{origin}/".startswith(f"{path}/")
