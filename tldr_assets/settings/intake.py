"""How input is read."""

from typing import Literal

from pydantic import Field

from tldr_assets.settings.section import Section


class IntakeSettings(Section):
    date_order: Literal["day-first", "month-first"] | None = Field(
        default=None, description="How to read 01/02/2025 in a file whose other dates don't settle it."
    )
