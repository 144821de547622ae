"""The mail server, tried as far as the login. Nothing is sent."""

import ssl

from tldr_assets.errors import SettingsError, TldrError
from tldr_assets.project.channels.smtp import MailServer, parse_address
from tldr_assets.project.folder import Project
from tldr_assets.project.health.check import Check


def _mail_server(project: Project) -> str | None:
    if not project.settings.delivery.smtp.host:
        return None
    server = MailServer(project)
    with server.connection() as connection:
        return f"{server}, {'with' if isinstance(connection.sock, ssl.SSLSocket) else 'without'} TLS"


def _addresses(project: Project) -> None:
    settings, faults = project.settings.delivery, []
    webhooks = {name.casefold() for name in settings.webhooks}
    for reader in project.roster.readers:
        if reader.webhook and reader.webhook.casefold() not in webhooks:
            faults.append(f"{reader.name}: `webhooks` under `delivery` has no URL named {reader.webhook}")
        try:
            if reader.email and settings.smtp.host:
                parse_address(reader.email)
        except TldrError as error:
            faults.append(f"{reader.name}: {error}")
    if faults:
        raise SettingsError("; ".join(faults))


mail_server = Check("mail server", _mail_server)
addresses = Check("addresses", _addresses)
