"""Which works are collected, and how research is measured."""

from tldr_assets.settings.section import Section


class ResearchSettings(Section):
    pass
