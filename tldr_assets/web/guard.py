"""The checks that every request passes before any route sees it, and the headers of every answer."""

import socket
from base64 import b64decode
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tldr_assets.errors import TldrError
from tldr_assets.web.rendering import problem, refusal, wants_page
from tldr_assets.web.site import Site
from tldr_assets.web.tokens import holder_of
from tldr_assets.web.visit import Visit

COOKIE = "tldr_assets_token"
LARGEST_BODY = 100_000

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",  # under `no-referrer`, our own forms would give their origin as null
    "Cache-Control": "private, no-cache",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refused = await run_in_threadpool(self._refuse, Request(scope)) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send_with_headers)

    def _refuse(self, request: Request) -> Response | None:
        try:
            if not self._is_our_host(request):
                return PlainTextResponse("This site doesn't answer to that name: see `site.hosts` in tldr.yaml.", 421)
            if request.scope["path"].startswith("/static/"):
                return None
            if request.method not in ("GET", "HEAD"):
                if not _is_from_here(request):
                    return problem(request, 403, "A change must come from this site's own pages, or be sent as JSON")
                if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
                    return problem(request, 413, f"A request may have {LARGEST_BODY:,} bytes")
                if "transfer-encoding" in request.headers:
                    return problem(request, 411, "A request must state its length")
            return self._identify(request)
        except TldrError as error:
            return refusal(request, error)

    def _is_our_host(self, request: Request) -> bool:
        """Any other name could be an attacker's, pointed at this machine. A bare address can't be."""
        try:
            host = urlsplit("//" + request.headers.get("host", "")).hostname or ""
        except ValueError:
            return False
        if is_loopback(host) or not self._site.needs_login:
            return is_loopback(host)
        with suppress(ValueError):
            return bool(ip_address(host))
        return host in {name.lower() for name in (*self._site.project.settings.site.hosts, socket.gethostname())}

    def _identify(self, request: Request) -> Response | None:
        project, user = self._site.project, None
        if not self._site.needs_login:
            if any(name in request.headers for name in ("forwarded", "x-forwarded-for", "x-real-ip")):
                return problem(request, 403, "Behind a proxy, readers must log in: set `site.hosts` in tldr.yaml")
        elif request.scope["path"] == "/login":
            return None
        elif not (user := holder_of(project, _token(request))):
            return _ask_to_log_in(request)
        request.state.visit = Visit(self._site, project, user)
        return None


def _is_from_here(request: Request) -> bool:
    """Browsers say where a request comes from. Other programs don't, and must send what no form could."""
    headers = request.headers
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] == "same-origin"
    if "origin" in headers:
        return headers["origin"].partition("://")[2] == headers["host"]
    return headers.get("content-type", "").startswith("application/json")


def _token(request: Request) -> str:
    """Feed readers know only Basic authentication, so a token is taken as its password too."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(given).decode().rpartition(":")[2]
    return given if scheme.lower() == "bearer" else request.cookies.get(COOKIE, "")


def _ask_to_log_in(request: Request) -> Response:
    is_feed = request.url.path.endswith(".atom")
    if wants_page(request) and not is_feed:
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
        return RedirectResponse(f"/login?{urlencode({'back': wanted})}", 303)
    answer = problem(request, 401, "Log in with your token")
    answer.headers["WWW-Authenticate"] = 'Basic realm="tldr-assets"' if is_feed else "Bearer"
    return answer
