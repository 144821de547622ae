"""What a feed says, whatever its format, and its entries as articles."""

import html
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

import orjson

from tldr_assets.errors import InputError
from tldr_assets.sources.articles import Article
from tldr_assets.sources.dates import Dated, read_date

_LOOKS_LIKE_MARKUP = re.compile(r"<[a-zA-Z/!?]|&#?\w+;|\]\]>")
# Nothing was posted to the web before this, and one such date would stretch the calendar by decades.
_EARLIEST_YEAR = 1990
_RFC_822 = re.compile(r"(\w+, )?\d\d? \w{3} \d{4} [\d:]+ ([+-]\d{4}|GMT)")


@dataclass(frozen=True)
class Entry:
    """The title and the text are HTML, as landed text is: `content` turns it into plain text, once."""

    id: str = ""
    link: str = ""
    title: str = ""
    text: str = ""
    when: str = ""
    topics: tuple[str, ...] = ()
    outlet: str = ""  # if it isn't the feed itself
    details: dict[str, str] = field(default_factory=dict)

    def dated(self, zone: ZoneInfo, today: date) -> Dated:
        """A date that can't be read costs an entry only its date, since the feed can't be mended and read again."""
        try:
            given = self._given_date()
        except InputError:
            return Dated(note=f"dated {self.when[:60]!r}, which can't be read")
        # Date parsers take Go's zero time, in the year 0001, for 2001.
        if given.moment and (given.moment.year < _EARLIEST_YEAR or " 0001 " in self.when):
            return Dated(note=f"dated {self.when[:60]!r}, a placeholder")
        return given.believed(zone, today)

    def _given_date(self) -> Dated:
        with suppress(ValueError, OverflowError):
            if _RFC_822.fullmatch(self.when):  # most are, and this is far quicker
                return Dated(parsedate_to_datetime(self.when.replace("-0000", "GMT")))
        return read_date(self.when, lambda: None)


@dataclass(frozen=True)
class Feed:
    title: str
    entries: list[Entry]
    cut_short: bool = False
    next_start: int | None = None  # where a search's next page starts, if it has one


def as_html(plain: str) -> str:
    """Plain text, written so that removing markup gives it back."""
    return html.escape(plain, quote=False) if _LOOKS_LIKE_MARKUP.search(plain) else plain


def as_article(entry: Entry, dated: Dated, day: date, origin: str, source: str) -> Article:
    published = dated.moment.astimezone(UTC) if dated.moment else None
    return Article(
        origin=origin,
        day=day,
        title=entry.title,
        text=entry.text,
        external_id=entry.id or None,
        url=entry.link or None,
        given_source=entry.outlet or as_html(source),
        given_date=entry.when or None,
        published_at=published,
        date_note=dated.note,
        source_topics=entry.topics,
        metadata=orjson.dumps({name: value for name, value in entry.details.items() if value}).decode(),
    )
