"""What is remembered of each feed between polls.

It is saved only after the items have landed. After a kill they are delivered again, which lands nothing twice.
"""

from dataclasses import dataclass, field
from datetime import date

from tldr_assets.digest import digest
from tldr_assets.sources.feeds.entries import Entry
from tldr_assets.sources.feeds.rhythm import Arrivals
from tldr_assets.sources.identity import canonical_url
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document

_FILE = "state/feeds.json"
# Beyond those of the entries now in the feed, for one that drops out and comes back.
_OLD_MARKS_KEPT = 300


@dataclass
class Memory:
    title: str = ""
    read_before: bool = False
    validators: dict[str, str] = field(default_factory=dict)  # the headers of a conditional GET
    seen: dict[str, str] = field(default_factory=dict)  # marks of entries, each with the day that it went on
    page_attempts: dict[str, int] = field(default_factory=dict)  # by mark, for entries that still lack their page
    arrivals: Arrivals = field(default_factory=dict)
    note: str | None = None  # what was wrong with some of its entries
    cause: str | None = None  # why the last poll failed
    not_before: float = 0  # from Retry-After, as Unix time
    out_of_time: bool = False

    def knows(self, entry: Entry) -> bool:
        """Some feeds give their entries a new date at every fetch, and some a new id. It takes both to be new."""
        by_id, by_date, _ = marks(entry)
        return by_id in self.seen or by_date in self.seen

    def earlier_day(self, entry: Entry) -> date | None:
        """The day of the entry that had this one's text, under the same id or link."""
        by_id, _, by_text = marks(entry)
        day = self.seen.get(by_id) or self.seen.get(by_text)
        return date.fromisoformat(day) if day else None

    def remember(self, entries: list[tuple[Entry, date]]) -> None:
        current = {mark: day.isoformat() for entry, day in entries for mark in marks(entry)}
        older = [(mark, day) for mark, day in self.seen.items() if mark not in current]
        self.seen = dict(older[-_OLD_MARKS_KEPT:]) | current


def key_of(entry: Entry) -> str:
    return entry.id or canonical_url(entry.link)


def marks(entry: Entry) -> tuple[str, str, str]:
    """Hashes of its words with its id, its words with its date, and its text without its title."""
    words = digest(entry.title, entry.text, canonical_url(entry.link))
    by_id = digest(words, entry.id)
    by_date = digest(words, "at", entry.when) if entry.when else by_id
    return by_id, by_date, digest(key_of(entry), entry.text) if entry.text and key_of(entry) else by_id


def read_memories(files: Files) -> dict[str, Memory]:
    """By origin."""
    return {origin: Memory(**kept) for origin, kept in (read_document(files, _FILE) or {}).get("feeds", {}).items()}


def write_memories(files: Files, memories: dict[str, Memory]) -> None:
    write_document(files, _FILE, {"feeds": memories})
