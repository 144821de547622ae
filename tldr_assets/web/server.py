"""Listening."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from tldr_assets.errors import SettingsError, TldrError
from tldr_assets.project.folder import Project
from tldr_assets.web.app import create_app
from tldr_assets.web.guard import is_loopback
from tldr_assets.web.site import Site
from tldr_assets.web.tokens import token_hashes

_SECONDS_BETWEEN_LOOKS = 60


def serve_site(project: Project, host: str, port: int, *, login: bool, announce: Callable[[str], object]) -> None:
    app = create_app(project.home, require_login=login or not is_loopback(host))
    site: Site = app.state.site
    if site.needs_login and not token_hashes(project):
        raise SettingsError("Readers must log in here, and none has a token. Make one with `tldr-assets token READER`.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SettingsError(f"Can't listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    with listener, suppress(KeyboardInterrupt):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        announce(f"The site is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        if not is_loopback(host):
            announce(
                "Readers log in with their tokens. This is plain HTTP: beyond a network you trust, add a TLS proxy."
            )
        threading.Thread(target=_keep_warm, args=[site], daemon=True).start()
        uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False, ws="none")).run([listener])


def _keep_warm(site: Site) -> None:
    """So that the first search or name after a build seldom waits for its index."""
    while True:
        with suppress(TldrError):  # the page that needs it will say what is wrong
            if not site.rebuilder.progress().building:
                site.searcher.search("news")
                site.graph.commonest_names(limit=1)
        time.sleep(_SECONDS_BETWEEN_LOOKS)
