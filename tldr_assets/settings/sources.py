"""Files that come from somewhere other than the inbox."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from tldr_assets.settings.intake import AS_TYPED, Columns, DateOrder, IntakeSettings
from tldr_assets.settings.section import Section, Text


class FolderSource(Section):
    BARE = "path"

    path: Text = Field(
        description="A folder or a file, absolute or from the project's folder, or `s3://bucket/prefix`."
    )
    format: Annotated[Literal["opentldr"] | None, AS_TYPED] = Field(
        default=None, description="`opentldr` for an OpenTLDR data folder."
    )
    keys_from: Text | None = Field(default=None, description="An OpenTLDR repo_config that holds the bucket's keys.")
    date_order: Annotated[DateOrder | None, AS_TYPED] = Field(
        default=None, description="In place of the one under `intake`."
    )
    columns: Columns = Field(default_factory=Columns, description="Laid over those under `intake`.")

    @field_validator("path")
    @classmethod
    def _spell_path(cls, path: str) -> str:
        scheme, is_url, rest = path.partition("://")
        if is_url and (scheme.lower() != "s3" or "@" in rest.partition("/")[0] or not rest.strip("/")):
            raise ValueError("should be a folder, a file or s3://bucket/prefix, with no keys in it")
        return (f"s3://{rest}" if is_url else path).rstrip("/") or "/"

    def laid_over(self, intake: IntakeSettings) -> IntakeSettings:
        columns = intake.columns.model_copy(update=self.columns.model_dump(exclude_none=True))
        return intake.model_copy(update={"columns": columns, "date_order": self.date_order or intake.date_order})
