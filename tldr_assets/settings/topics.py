"""Which topics articles are sorted into."""

from tldr_assets.settings.section import Section


class TopicSettings(Section):
    pass
