"""Details of the servers that `lake`, `warehouse` and `graph` choose."""

from tldr_assets.settings.section import Section


class StoreSettings(Section):
    pass
