"""Which Wikipedias are compared, and from which dumps."""

from tldr_assets.settings.section import Section


class GapSettings(Section):
    pass
