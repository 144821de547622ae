"""Kafka as a source of content and a destination for report entries."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, model_validator

from tldr_assets.settings.intake import AS_TYPED, Columns
from tldr_assets.settings.section import Section, Text


def _listed(given: Any) -> Any:
    return [name for name in given.split(",") if name.strip()] if isinstance(given, str) else given


# A list, or one text with commas in it.
Names = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Mechanism = Annotated[
    Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"],
    BeforeValidator(lambda name: str(name).upper().replace("_", "-")),
]
Start = Annotated[Literal["earliest", "latest"], AS_TYPED]


class KafkaAccess(Section):
    """How to reach a cluster, wherever its brokers are named."""

    tls: bool | None = Field(default=None, description="Whether to encrypt; on if a login or a certificate is given.")
    ca_file: Text | None = Field(default=None, description="The authority's certificate, if the system lacks it.")
    certificate_file: Text | None = Field(default=None, description="The client's certificate, for mutual TLS.")
    key_file: Text | None = Field(default=None, description="That certificate's key.")
    sasl_mechanism: Mechanism = Field(default="PLAIN", description="Or SCRAM-SHA-256, or SCRAM-SHA-512.")
    sasl_username: Text | None = Field(default=None, description="The login.")
    sasl_password: SecretStr | None = Field(default=None, description="Its password; better kept in the environment.")
    sasl_password_from: Text | None = Field(default=None, description="The environment variable that holds it.")
    timeout_seconds: float = Field(default=60, gt=0, description="How long the brokers may be out of reach.")

    @model_validator(mode="after")
    def _has_whole_login(self) -> Self:
        if bool(self.sasl_username) != bool(self.sasl_password or self.sasl_password_from):
            raise ValueError("needs both sasl_username and a password (sasl_password or sasl_password_from)")
        return self


class KafkaSettings(KafkaAccess):
    brokers: Names = Field(default=(), description="Each as host:port.")
    topics: Names = Field(default=(), description="Topics whose messages are content: a JSON object each.")
    columns: Columns = Field(default_factory=Columns)
    start_at: Start = Field(default="earliest", description="Where a topic is first read from; or `latest`.")
    group_id: Text = Field(default="tldr-assets", description="The group under which its progress shows.")
    entries_topic: Text | None = Field(default=None, description="Where delivery sends each report entry.")

    @model_validator(mode="after")
    def _has_brokers(self) -> Self:
        if (self.topics or self.entries_topic) and not self.brokers:
            raise ValueError("needs `brokers`")
        return self
