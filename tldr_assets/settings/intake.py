"""How input is read."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from tldr_assets.settings.section import Section, Text, plain_key

DateOrder = Literal["day-first", "month-first"]
# A choice as it may be typed: `Day first` is `day-first`.
AS_TYPED = BeforeValidator(lambda given: plain_key(given).replace("_", "-") if isinstance(given, str) else given)


class Columns(Section):
    """A file's own names for the fields, where they aren't the usual ones."""

    id: Text | None = Field(default=None, description="The column that holds an item's id.")
    title: Text | None = Field(default=None, description="The column that holds the title.")
    text: Text | None = Field(default=None, description="The column that holds the text.")
    date: Text | None = Field(default=None, description="The column that holds the published date.")
    url: Text | None = Field(default=None, description="The column that holds the link.")
    source: Text | None = Field(default=None, description="The column that names the outlet.")
    topics: Text | None = Field(default=None, description="The column that holds the source's own topics.")


class IntakeSettings(Section):
    date_order: Annotated[DateOrder | None, AS_TYPED] = Field(
        default=None, description="How to read 01/02/2025 in a file whose other dates don't settle it."
    )
    columns: Columns = Field(default_factory=Columns)
    watch_seconds: int = Field(default=30, ge=1, description="How often Dagster's sensor looks for new files.")
