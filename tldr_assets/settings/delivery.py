"""How editions reach their readers."""

from tldr_assets.settings.section import Section


class DeliverySettings(Section):
    pass
