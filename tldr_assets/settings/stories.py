"""How articles become stories, and stories become entries."""

from pydantic import Field

from tldr_assets.settings.section import Section


class StorySettings(Section):
    same_event: float = Field(
        default=0.33, ge=0.25, le=1, description="How alike a day's articles must be, on average, to form one story."
    )
    follows: float = Field(
        default=0.4, ge=0.25, le=1, description="How alike a story must be to an earlier day's to follow it."
    )


class EntrySettings(Section):
    in_full: int = Field(default=12, ge=1, description="How many of a report's stories are told in full.")
    sentences: int = Field(default=3, ge=1, description="The most sentences that a full entry quotes.")
    max_characters: int = Field(default=700, ge=100, description="The most characters that an entry quotes.")
