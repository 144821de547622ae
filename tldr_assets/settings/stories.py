"""How articles become stories, and stories become entries."""

from pydantic import Field

from tldr_assets.settings.section import Section


class StorySettings(Section):
    pass


class EntrySettings(Section):
    in_full: int = Field(default=12, ge=1, description="How many of a report's stories are told in full.")
