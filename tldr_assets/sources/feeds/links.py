"""An entry's link as it is stored: absolute, and without the token of the feed that it came in."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from tldr_assets.sources.feeds.entries import Entry, Feed

# A long run of letters and digits, with some of each; or the value of a parameter whose name says what it is.
_TOKEN = re.compile(r"(?<![\w-])(?=[\w-]*\d)(?=[\w-]*[a-zA-Z])[\w-]{16,}")
_NAMED_TOKEN = re.compile(r"[?&][\w-]*(?:token|key|secret|auth|sig|pass)\w*=([^&#]{6,})", re.IGNORECASE)
_PARAMETER = re.compile(r"(?<=[?&])[^?&#=]*=([^&#]*)&?")


def settle_links(feed: Feed, url: str, fetched_from: str) -> Feed:
    """`url` is the feed's address as the user gave it, and `fetched_from` is where that led."""
    parts = urlsplit(fetched_from)
    tokens = {*_TOKEN.findall(urlsplit(url).path), *_TOKEN.findall(urlsplit(url).query), *_NAMED_TOKEN.findall(url)}
    folder = "/" if any(token in parts.path for token in tokens) else parts.path
    base = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{folder}"

    def without_tokens(link: str) -> str:
        if not any(token in link for token in tokens):
            return link
        return _PARAMETER.sub(lambda pair: "" if pair[1] in tokens else pair[0], link).rstrip("?&")

    def settle(entry: Entry) -> Entry:
        link = ""
        with suppress(ValueError):
            link = urljoin(base, entry.link) if entry.link else ""
        link = without_tokens(link)
        title = entry.title if entry.title or entry.text else link  # all that some entries have
        return replace(entry, id=without_tokens(entry.id), link=link, title=title)

    # Some feeds have their own address for a title.
    names_itself = "://" in feed.title or any(token in feed.title for token in tokens)
    return replace(feed, title="" if names_itself else feed.title, entries=[settle(each) for each in feed.entries])
