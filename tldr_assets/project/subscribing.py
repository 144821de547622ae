"""Adding feeds to a project."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tldr_assets.project.editing import add_to_setting
from tldr_assets.project.folder import Project
from tldr_assets.settings.feeds import FeedSource
from tldr_assets.sources.feeds import arxiv
from tldr_assets.sources.feeds.opml import is_opml, read_opml

# Browsers hand feeds over as feed://host/path or feed:https://host/path.
_FEED_SCHEME = re.compile(r"^feed:(?://|(?=https?:))", re.IGNORECASE)
_WEB = re.compile(r"https?://[^\s/]", re.IGNORECASE)
_BARE_ADDRESS = re.compile(r"([a-z0-9-]+\.)+[a-z]{2,}/\S*", re.IGNORECASE)


@dataclass
class Subscribed:
    added: list[FeedSource] = field(default_factory=list)
    known: list[FeedSource] = field(default_factory=list)
    refused: list[FeedSource] = field(default_factory=list)  # not on the web


def feeds_in(source: str) -> list[FeedSource] | None:
    """The feeds that a URL, `arxiv:…` or an OPML file stands for; None if it is something else."""
    source = source.strip()
    if source.lower().startswith("arxiv:"):
        wanted = source.partition(":")[2].strip()
        return [FeedSource(url=arxiv.url_for(wanted), name=f"arXiv {wanted}")]
    if _WEB.match(source) or _FEED_SCHEME.match(source):
        return [FeedSource(url=source)]
    if source.startswith("{"):  # settings written out, which may be too long for a file's name
        return None
    path = Path(source).expanduser()
    if _BARE_ADDRESS.fullmatch(source) and not Path(path.parts[0]).exists():
        return [FeedSource(url=source)]
    return read_opml(path) if is_opml(path) else None


def subscribe(project: Project, feeds: Iterable[FeedSource]) -> Subscribed:
    """Write the feeds that are new into tldr.yaml. Nothing is fetched."""
    outcome, urls = Subscribed(), {feed.url for feed in project.settings.feeds}
    for given in feeds:
        feed = given.model_copy(update={"url": _with_scheme(given.url)})
        if not _WEB.match(feed.url):
            outcome.refused.append(feed)
        else:
            (outcome.known if feed.url in urls else outcome.added).append(feed)
            urls.add(feed.url)
    if outcome.added:
        add_to_setting(project, "feeds", (feed.model_dump(exclude_defaults=True) for feed in outcome.added))
    return outcome


def _with_scheme(url: str) -> str:
    rest = _FEED_SCHEME.sub("", url)
    if not _WEB.match(rest) and (rest != url or _BARE_ADDRESS.fullmatch(rest)):
        return f"{'http' if rest != url else 'https'}://{rest}"
    return rest
