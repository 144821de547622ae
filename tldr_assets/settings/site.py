"""The reading site."""

from tldr_assets.settings.section import Section


class SiteSettings(Section):
    pass
