"""How articles are matched to requests."""

from tldr_assets.settings.section import Section


class MatchingSettings(Section):
    pass
