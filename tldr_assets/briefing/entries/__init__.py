"""Which stories each reader is told, in what order, and in what words."""

from tldr_assets.briefing.entries.compose import compose_entries, headline_of

__all__ = ["compose_entries", "headline_of"]
