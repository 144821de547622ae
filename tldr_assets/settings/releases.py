"""Where dated releases are published."""

from pydantic import Field, SecretStr, field_validator

from tldr_assets.settings.section import Section


class ReleaseSettings(Section):
    url: SecretStr | None = Field(
        default=None, description="`mysql://…` or `postgresql://…`, to publish there and not to the warehouse."
    )
    keep: int = Field(default=3, ge=0, description="How many of the newest versions `releases prune` keeps.")

    @field_validator("url")
    @classmethod
    def _check_scheme(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("mysql://", "mariadb://", "postgresql://", "postgres://")):
            raise ValueError("should start with mysql://, mariadb:// or postgresql://")
        return url
