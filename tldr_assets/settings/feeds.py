"""Feeds, and how they are fetched."""

from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import Field, IPvAnyNetwork

from tldr_assets.digest import digest
from tldr_assets.settings.section import Many, Section, Text


def host_of(url: str) -> str:
    """Without `www.`. Empty if it may be a login, as when a password has a slash in it."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if not (":" in parts.netloc and url.count("@") > parts.netloc.count("@")) and parts.port != 0:
            return (parts.hostname or "").removeprefix("www.")
    return ""


class FeedSource(Section):
    """Any part of a URL but its host may be a secret, so only `host` and `origin` are ever shown."""

    BARE = "url"

    url: Text = Field(repr=False)
    name: Text | None = Field(default=None, description="What reports call it; by default, the feed's own title.")
    full_text: bool = Field(default=False, description="Fetch each item's page, for a feed that gives only teasers.")

    @property
    def host(self) -> str:
        return host_of(self.url) or "feed"

    @property
    def origin(self) -> str:
        return f"feed:{self.host}/{digest(self.url)[:8]}"


class FetchSettings(Section):
    every_minutes: int = Field(default=15, ge=1, le=60, description="How often the schedule collects live sources.")
    at_once: int = Field(default=64, ge=1, le=500, description="The most fetches under way at one time.")
    per_host: int = Field(default=8, ge=1, description="The most of those that go to one host.")
    seconds: float = Field(default=60, gt=0, description="The limit for one fetch, from connecting to the last byte.")
    total_seconds: float = Field(default=300, gt=0, description="The limit for all the fetches of one collection.")
    megabytes: float = Field(default=50, gt=0, description="The limit for one response, after decompression.")
    private_networks: Many[IPvAnyNetwork] = Field(
        default=(), description="Private networks, such as 10.1.0.0/16, that links and redirects may lead to."
    )
