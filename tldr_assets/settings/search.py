"""Searching stored articles."""

from tldr_assets.settings.section import Section


class SearchSettings(Section):
    pass
