"""Collecting: land whatever is new in a project's inbox."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TypedDict
from zoneinfo import ZoneInfo

import xxhash

from tldr_assets.digest import digest
from tldr_assets.settings.intake import IntakeSettings
from tldr_assets.sources.articles import read_articles
from tldr_assets.sources.lander import Delivery, Lander
from tldr_assets.sources.landing import Landing
from tldr_assets.sources.readers import READERS
from tldr_assets.sources.records import InputFile, Refusal, printable
from tldr_assets.stores.formats import read_document, write_document

__all__ = ["INBOX", "Collected", "Refusal", "collect"]

INBOX = "data/inbox"
_LEDGER = "landing/inbox.json"
# Hidden files, editors' locks and backups, downloads under way, and what systems and Spark leave in folders.
_IGNORED = re.compile(
    r"[.~].*|#.*#|.*~|.*\.(part|partial|filepart|crdownload|download|tmp|temp|swp|lock|lck|crc)"
    r"|thumbs\.db|desktop\.ini|__macosx|_success|_temporary|.*:zone\.identifier",
    re.IGNORECASE | re.DOTALL,
)


@dataclass
class Collected:
    new: int = 0
    revised: int = 0
    files: int = 0  # read this time, because they were new or had changed
    refused: list[Refusal] = field(default_factory=list)  # all that still stand, not only this time's


class _Seen(TypedDict):
    """A file as it was last read. This only saves work: reading it again would land nothing twice."""

    stamp: str
    checksum: str
    rules: str
    items: int
    refused: list[Any]


def collect(home: Path, landing: Landing, settings: IntakeSettings, zone: ZoneInfo, now: datetime) -> Collected:
    """The caller sees to it that one collector runs at a time."""
    before: dict[str, _Seen] = (read_document(landing.files, _LEDGER) or {}).get("files", {})
    rules = digest(settings.date_order, *READERS)
    found = dict(_walk(home / INBOX, INBOX, frozenset()))
    seen: dict[str, _Seen] = {}
    to_read = []
    for origin, (path, stamp) in found.items():
        old = before.get(origin)
        checksum = old["checksum"] if old and stamp and old["stamp"] == stamp else _checksum(path)
        if old and checksum and old["checksum"] == checksum and (old["rules"] == rules or not old["refused"]):
            seen[origin] = old.copy()
            seen[origin]["stamp"] = stamp
        else:
            seen[origin] = _Seen(stamp=stamp, checksum=checksum, rules=rules, items=0, refused=[])
            to_read.append(origin)

    collected = Collected(files=len(to_read))
    gone = {origin: old for origin, old in before.items() if origin not in found and old["refused"]}
    if to_read or gone:
        lander = Lander(landing, now)
        former = {old["checksum"]: origin for origin, old in gone.items()}
        deliveries = []
        for origin in to_read:
            file = InputFile.at(Path(found[origin][0]), origin)
            articles = read_articles(file, settings, zone, now.astimezone(zone).date())
            deliveries.append(lander.land(origin, articles, former.pop(seen[origin]["checksum"], None)))
        renamed = {delivery.former_origin for delivery in deliveries}
        for origin, old in gone.items():
            if not old["items"] and origin not in renamed:  # taking away a file that gave nothing is a fix
                lander.land(origin, [])
        lander.finish()
        for delivery in deliveries:
            _note(seen[delivery.origin], delivery)
        collected.new, collected.revised = lander.new, lander.revised

    if seen != before:
        write_document(landing.files, _LEDGER, {"files": seen})
    collected.refused = [Refusal(origin, *fault) for origin, file in seen.items() for fault in file["refused"]]
    return collected


def _note(seen: _Seen, delivery: Delivery) -> None:
    seen["items"] = delivery.items
    seen["refused"] = [[refusal.place, refusal.cause] for refusal in delivery.refused]
    if delivery.refused and not delivery.last_day:
        seen["rules"] = ""  # there is no day to show it on yet, so it is read again next time


def _walk(folder: Path | str, origin: str, above: frozenset[str]) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each file's origin, with its path and a stamp that changes when it does. Links are followed, but not in rings."""
    if (real := os.path.realpath(folder)) in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except FileNotFoundError:
        return
    except OSError:  # reading it will name the cause
        yield origin, (str(folder), "")
        return
    for entry in entries:
        if _IGNORED.fullmatch(entry.name):
            continue
        name = f"{origin}/{entry.name if entry.name.isprintable() else printable(entry.name)}"
        try:
            if entry.is_dir():
                yield from _walk(entry.path, name, above | {real})
                continue
            status = entry.stat()
            if entry.is_file():
                yield name, (entry.path, f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}")
        except OSError:  # such as a link to nothing; reading it will name the cause
            yield name, (entry.path, "")


def _checksum(path: str) -> str:
    """Empty if the file can't be read."""
    checksum = xxhash.xxh3_128()
    try:
        with Path(path).open("rb") as stream:
            while block := stream.read(1 << 20):
                checksum.update(block)
    except OSError:
        return ""
    return checksum.hexdigest()
