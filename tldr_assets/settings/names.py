"""How names are found."""

from tldr_assets.settings.section import Section


class NameSettings(Section):
    pass
