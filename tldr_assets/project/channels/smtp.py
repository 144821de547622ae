"""Editions by email."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.errors import MessageError
from email.headerregistry import Address
from email.policy import SMTP
from ipaddress import ip_address

from tldr_assets.briefing.report.edition import Edition
from tldr_assets.delivery.mail import compose_mail
from tldr_assets.delivery.message import one_line
from tldr_assets.project.channels.channel import Channel, DeliveryError, Send
from tldr_assets.project.folder import Project
from tldr_assets.settings.readers import Reader

_IMPLICIT_TLS_PORT = 465


def parse_address(text: str) -> Address:
    """One address, with or without a name. An edition is recorded as sent or not, so it can't go to half a list."""
    with suppress(ValueError, IndexError, AttributeError, MessageError):
        header = SMTP.header_factory("To", text)
        (found,) = header.addresses
        if text.isprintable() and not header.defects and found.username and found.domain:
            return Address(found.display_name, found.username, found.domain.encode("idna").decode())
    raise DeliveryError(f"{one_line(text, 80)!r} is not one email address")


class MailServer:
    """Each message has a connection of its own: servers drop long ones, and a refusal then can't touch the next."""

    def __init__(self, project: Project) -> None:
        self._settings = project.settings.delivery.smtp
        self._seconds, self._home = project.settings.delivery.seconds, project.home
        self._fault: DeliveryError | None = None  # a server that is down is not waited for twice
        self.sender = parse_address(self._settings.sender or "")

    def __str__(self) -> str:
        return f"{self._settings.host}:{self._settings.port}"

    def send(self, reader: Reader, edition: Edition) -> None:
        recipient = parse_address(reader.email or "")
        mail = compose_mail(edition, self.sender, recipient)
        with self.connection() as connection:
            try:
                connection.sendmail(self.sender.addr_spec, [recipient.addr_spec], mail.as_bytes())
            except OSError as error:
                raise self._failure(error) from None

    @contextmanager
    def connection(self) -> Iterator[smtplib.SMTP]:
        """Secured and logged in."""
        if self._fault:
            raise self._fault
        connection = None
        try:
            try:
                self._enter(connection := self._connect())
            except (OSError, UnicodeError, DeliveryError) as error:
                self._fault = error if isinstance(error, DeliveryError) else self._failure(error)
                raise self._fault from None
            yield connection
            with suppress(OSError):  # what it accepted is sent, however it says goodbye
                connection.quit()
        finally:
            if connection:
                connection.close()

    def _connect(self) -> smtplib.SMTP:
        host, port, security = self._settings.host or "", self._settings.port, self._settings.security
        # The default greeting would look this machine's name up, and tell it to the server.
        greeting = self.sender.domain
        if security == "tls" or (security == "auto" and port == _IMPLICIT_TLS_PORT):
            return smtplib.SMTP_SSL(host, port, greeting, timeout=self._seconds, context=self._verifying())
        return smtplib.SMTP(host, port, greeting, timeout=self._seconds)

    def _enter(self, connection: smtplib.SMTP) -> None:
        security, user, password = self._settings.security, self._settings.user, self._settings.password
        connection.ehlo_or_helo_if_needed()
        is_secure, is_local = isinstance(connection, smtplib.SMTP_SSL), _is_loopback(connection)
        # A relay on this machine usually has a certificate that nobody signed, and needs none.
        is_wanted = security == "starttls" or (security == "auto" and not is_local)
        is_useful = security == "auto" and bool(user or self._settings.ca_file) and connection.has_extn("starttls")
        if not is_secure and (is_wanted or is_useful):
            if not connection.has_extn("starttls"):
                raise DeliveryError(f"The mail server {self} doesn't offer STARTTLS, so nothing was sent to it")
            connection.starttls(context=self._verifying())
            is_secure = True
        if password and not (is_secure or is_local):
            raise DeliveryError(f"The password is not sent to {self} without TLS; remove `security: none`")
        if user or password:
            connection.login(user or self.sender.addr_spec, password.get_secret_value() if password else "")

    def _verifying(self) -> ssl.SSLContext:
        ca_file = self._settings.ca_file
        try:
            return ssl.create_default_context(cafile=self._home / ca_file if ca_file else None)
        except OSError:
            raise DeliveryError(f"`ca_file` names {ca_file}, which is not a readable PEM file") from None

    def _failure(self, error: Exception) -> DeliveryError:
        match error:
            case smtplib.SMTPAuthenticationError():  # its answer may repeat what it was given
                cause = f"refused the login ({error.smtp_code})"
            case smtplib.SMTPRecipientsRefused():
                ((address, answer),) = error.recipients.items()
                cause = f"refused {address}: {_quoted(*answer)}"
            case smtplib.SMTPResponseException():
                cause = f"answered {_quoted(error.smtp_code, error.smtp_error)}"
            case smtplib.SMTPNotSupportedError():
                cause = "takes no login"
            case smtplib.SMTPServerDisconnected():
                cause = "hung up, or didn't answer in time"
            case ssl.SSLCertVerificationError():
                cause = f"has a certificate that can't be trusted ({error.verify_message.rstrip('.')})"
            case ssl.SSLError():
                cause = "can't make a secure connection; check `port` and `security`"
            case UnicodeError():
                cause = "can't be used: its name is not valid, or the login is not ASCII"
            case _:
                cause = f"can't be reached: {str(getattr(error, 'strerror', None) or error).lower()}"
        return DeliveryError(f"The mail server {self} {cause}")


def _is_loopback(connection: smtplib.SMTP) -> bool:
    """By the address connected to, whatever name led there."""
    return connection.sock is not None and ip_address(connection.sock.getpeername()[0]).is_loopback


def _quoted(code: int, words: bytes | str) -> str:
    return f"{code} {one_line(words if isinstance(words, str) else words.decode(errors='replace'), 200)}"


@contextmanager
def _open(project: Project) -> Iterator[Send]:
    yield MailServer(project).send


email = Channel("email", lambda settings, reader: bool(settings.delivery.smtp.host and reader.email), _open)
