"""A real SMTP server on loopback, and readers to send to."""

import json
import socket
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tldr_assets_tests.projects import OIL


class Mailbox:
    """`refusing` maps an address to the answer that it gets. Its port is closed except while `serving`."""

    def __init__(self):
        self.mails, self.logins, self.refusing = [], [], {}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def settings(self, **more):
        return {"host": "127.0.0.1", "port": self.port, "sender": "Briefing <news@example.org>"} | more

    @contextmanager
    def serving(self, **options):
        server = Controller(
            self, "127.0.0.1", self.port, server_hostname="mail.test", authenticator=self._log_in, **options
        )
        server.ready_timeout = 30
        server.start()
        try:
            yield self
        finally:
            server.stop()

    def _log_in(self, server, session, envelope, mechanism, login):
        self.logins.append((login.password.decode(), server.transport.get_extra_info("ssl_object") is not None))
        return AuthResult(success=login.password == b"hunter2", handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusing.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


def set_readers(home, **readers):
    """Each asks about oil, unless their details say otherwise."""
    listed = [{"name": name, "requests": [OIL]} | details for name, details in readers.items()]
    (home.path / "readers.yaml").write_text(json.dumps({"readers": listed}))
