"""Where dated releases are published."""

from tldr_assets.settings.section import Section


class ReleaseSettings(Section):
    pass
