"""Which language model, if any, writes summaries."""

from datetime import date
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from tldr_assets.settings.section import Section, Text


class WritingSettings(Section):
    model: Text | None = Field(
        default=None,
        description="Writes a summary of each full entry: the endpoint's model, else a Hugging Face one or a folder.",
    )
    endpoint: Text | None = Field(
        default=None, description="An OpenAI-compatible API's base URL, which is sent the reported articles."
    )
    api_key: SecretStr | None = Field(default=None, description="Best given as `TLDR_ASSETS_WRITING__API_KEY`.")
    since: date | None = Field(
        default=None,
        description="The first day to write for; by default, the latest built day when the model is set or changed.",
    )
    max_characters: int = Field(default=4000, ge=200, description="How much of an article the model is given.")
    timeout: float = Field(default=60, gt=0, description="How many seconds the endpoint has for one summary.")

    @field_validator("endpoint")
    @classmethod
    def _base_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("should be a URL that starts with http:// or https://")
        if "@" in parts.netloc or parts.query:
            raise ValueError("should have no password or query; give a key as `api_key`")
        return url.rstrip("/").removesuffix("/chat/completions")

    @model_validator(mode="after")
    def _endpoint_has_a_model(self) -> Self:
        if self.endpoint and not self.model:
            raise ValueError("needs a `model` for the endpoint to run")
        return self
