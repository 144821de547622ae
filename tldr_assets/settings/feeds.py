"""Feeds, and how they are fetched."""

from tldr_assets.settings.section import Section, Text


class FeedSource(Section):
    url: Text


class FetchSettings(Section):
    pass
