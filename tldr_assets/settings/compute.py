"""Where heavy work runs."""

from tldr_assets.settings.section import Section


class ComputeSettings(Section):
    pass
