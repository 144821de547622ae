"""The optional OpenSearch or Elasticsearch index. Searching itself needs no settings."""

from pathlib import Path

from pydantic import Field, SecretStr

from tldr_assets.settings.section import Section


class SearchSettings(Section):
    url: SecretStr | None = Field(
        default=None, description="`https://USER:PASSWORD@HOST:9200`, to keep an OpenSearch or Elasticsearch index."
    )
    index: str = Field(
        default="tldr-assets",
        pattern=r"^[a-z0-9][a-z0-9_.-]{0,150}$",
        description="The alias to query there, in lower case. Give each project its own.",
    )
    certificates: Path | None = Field(default=None, description="A PEM file, if a private authority vouches for it.")
