"""How editions reach their readers."""

from typing import Literal, Self

from pydantic import Field, SecretStr, model_validator

from tldr_assets.settings.section import Section, Text


class MailSettings(Section):
    host: Text | None = Field(default=None, description="The SMTP server. Without one, no email is sent.")
    port: int = Field(default=587, ge=1, le=65535, description="Its port.")
    sender: Text | None = Field(default=None, description="The From address, such as `Briefing <news@example.org>`.")
    user: Text | None = Field(default=None, description="The login, if the server wants one.")
    password: SecretStr | None = Field(
        default=None, description="Best given as `TLDR_ASSETS_DELIVERY__SMTP__PASSWORD`."
    )
    security: Literal["auto", "tls", "starttls", "none"] = Field(
        default="auto", description="`auto` is `tls` on port 465, else `starttls`, which only loopback may lack."
    )
    ca_file: Text | None = Field(default=None, description="A PEM file of the authorities to trust for this server.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.host and not self.sender:
            raise ValueError("needs a `sender` for the mail to come from")
        return self


class DeliverySettings(Section):
    file: bool = Field(default=True, description="Write each edition to `data/editions/DAY/`.")
    atom: bool = Field(default=False, description="Keep a feed of each reader's editions in `data/editions/feeds/`.")
    webhooks: dict[str, SecretStr] = Field(
        default={},
        description="Chat URLs by the name that readers give; best as `TLDR_ASSETS_DELIVERY__WEBHOOKS__NAME`.",
    )
    late_days: int = Field(
        default=30, ge=0, description="How much older than a reader's last edition a late item may be, and still go."
    )
    seconds: float = Field(default=30, gt=0, description="How long a mail server or webhook has to answer.")
    smtp: MailSettings = Field(default_factory=MailSettings)
