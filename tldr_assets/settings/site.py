"""The reading site."""

from pydantic import Field

from tldr_assets.settings.section import Many, Section, Text


class SiteSettings(Section):
    hosts: Many[Text] = Field(
        default=(), description="The host names that readers reach the site by. With any, every reader must log in."
    )
    analysts: Many[Text] = Field(
        default=(),
        description="The readers who, once logged in, may see and edit everyone's reports, and approve editions.",
    )
