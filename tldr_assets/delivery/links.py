"""Where a report's files are, and which links it may hold."""

import re
from unicodedata import is_normalized
from urllib.parse import quote

from tldr_assets.briefing.report.document import EarlierEntry
from tldr_assets.digest import digest

_SAFE_NAME = re.compile(r"\w([\w .-]{0,48}\w)?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_WEB_LINK = re.compile(r"https?://[^\s/\\?#][^\x00-\x1f]*", re.IGNORECASE | re.ASCII)


def file_stem(reader: str) -> str:
    """The reader's name if it can be a file's on any system. Otherwise its words and its hash, joined by a `~`,
    which no safe name has."""
    if _SAFE_NAME.fullmatch(reader) and not _WINDOWS_DEVICE.fullmatch(reader) and is_normalized("NFC", reader):
        return reader
    words = "-".join(re.findall(r"\w+", reader))[:40]
    return f"{words or 'reader'}~{digest(reader)}"


def web_link(url: str | None) -> str | None:
    """An http(s) address with nothing in it that could end an attribute or a Markdown link; None for any other."""
    if url and _WEB_LINK.fullmatch(url := url.strip()):
        return quote(url, safe="%/:?#@!$&*+,;=~[]")
    return None


def story_anchor(story_id: str) -> str:
    return quote(story_id, safe="")


def earlier_link(reader: str, earlier: EarlierEntry) -> str:
    return earlier.page or f"../{earlier.day}/{quote(file_stem(reader))}.html#{story_anchor(earlier.story_id)}"
