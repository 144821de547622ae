"""Details of the servers that `lake`, `warehouse` and `graph` choose."""

from pydantic import Field, SecretStr

from tldr_assets.settings.section import Section


class StoreSettings(Section):
    s3_endpoint: str | None = Field(
        default=None, description="The address of an S3 server that isn't Amazon's, such as http://127.0.0.1:9000."
    )
    s3_region: str | None = Field(default=None, description="The bucket's region, if AWS's own settings don't say.")
    dagster: SecretStr | None = Field(
        default=None, description="`postgresql://…`, to keep Dagster's runs and events there instead of in SQLite."
    )
