"""The list of feeds that a feed reader exports."""

import re
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path

from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FeedSource
from tldr_assets.sources.records import InputFile, open_text, opening_of, storable, unreadable_as

_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")


def is_opml(path: Path) -> bool:
    start = ""
    with suppress(OSError, InputError):
        start = opening_of(InputFile.at(path), 2000).lstrip().lower() if path.is_file() else ""
    return path.is_file() and (path.suffix.lower() == ".opml" or (start.startswith("<") and "<opml" in start))


def read_opml(path: Path) -> list[FeedSource]:
    """Every feed, at any depth of folders. Exports are often not well-formed, so they are read as HTML is."""
    outlines = _Outlines()
    try:
        with open_text(InputFile.at(path)) as file:
            outlines.feed(_BARE_AMPERSAND.sub("&amp;", file.read()))
    except (InputError, OSError, AssertionError) as error:  # the parser asserts that a <![ is one that it knows
        raise InputError(f"{path} {unreadable_as('OPML', error)}") from None
    if not outlines.feeds:
        raise InputError(f"{path} lists no feeds: no <outline> in it has an xmlUrl")
    if not outlines.ended:
        raise InputError(f"{path} is cut short: it has no closing </opml>. Export it again")
    return outlines.feeds


class _Outlines(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.feeds: list[FeedSource] = []
        self.ended = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: storable(value or "").strip() for name, value in attrs}
        if tag == "outline" and (url := given.get("xmlurl")):
            name = given.get("title") or given.get("text") or ""
            # A reader that knows no title puts the address there, token and all.
            is_address = "://" in name or ("/" in name and name in url)
            self.feeds.append(FeedSource(url=url, name=name if name and not is_address else None))

    def handle_endtag(self, tag: str) -> None:
        self.ended |= tag == "opml"
