"""HTTP for every source: many fetches at once, each within limits of time, size and destination.

No message from here quotes a URL, since any part of one may be a secret.
"""

import asyncio
import os
import socket
import urllib.request
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses
from ipaddress import ip_address
from typing import TypeVar

import aiohttp
from yarl import URL

from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.sources.addresses import may_visit

T = TypeVar("T")

_HEADERS = {"User-Agent": "tldr-assets (feed reader)"}
_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_REDIRECTS = 10
# In seconds. A longer Retry-After is left to the caller's next attempt, and is believed for a day at most.
_SHORT_WAIT = 5
_LONGEST_WAIT = 86_400
# Domains whose terms ask for one request at a time, this many seconds apart.
_PAUSES = {"arxiv.org": 3.0}
_PRIVATE = "leads to a private address, which `private_networks` under `fetching` doesn't list"


class FetchError(InputError):
    """The message is a phrase to follow the source's name, and stays the same while the fault does."""

    def __init__(self, cause: str, *, retry_after: float | None = None, status: int | None = None) -> None:
        super().__init__(cause)
        self.retry_after, self.status = retry_after, status


class OutOfTimeError(FetchError):
    """The total deadline passed, which may be no fault of this source."""


class _PrivateAddressError(OSError):
    pass


@dataclass(frozen=True, repr=False)
class Response:
    url: str  # after redirects
    status: int  # 2xx or 304
    headers: Mapping[str, str]  # in any letter case
    body: bytes


def with_fetcher(settings: FetchSettings, work: Callable[["Fetcher"], Awaitable[T]]) -> T:
    """The way in from ordinary code: `with_fetcher(settings, lambda fetcher: fetcher.get(url))`."""

    async def run() -> T:
        # Host names are looked up in these threads, and a dead name must not hold up the others.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(settings.at_once))
        fetcher = Fetcher(settings)
        try:
            return await work(fetcher)
        finally:
            await fetcher.close()

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook, whose own loop can't be entered again
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, run()).result()
    return asyncio.run(run())


class Fetcher:
    """Its total deadline runs from when it is made."""

    def __init__(self, settings: FetchSettings) -> None:
        self._settings = settings
        self._clock = asyncio.get_running_loop().time
        self._deadline = self._clock() + settings.total_seconds
        self._slots = asyncio.Semaphore(settings.at_once)
        self._host_slots: dict[str, asyncio.Semaphore] = {}
        self._not_before: dict[str, float] = defaultdict(float)
        self._proxies = urllib.request.getproxies()
        # Two pools, so that a link can't reuse a connection that was made for a trusted URL.
        self._trusting, self._guarded = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, socket_factory=make_socket),
                headers=_HEADERS,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                max_field_size=1 << 16,
            )
            for make_socket in (None, self._public_socket)
        )

    async def close(self) -> None:
        await self._trusting.close()
        await self._guarded.close()

    async def get(self, url: str, headers: Mapping[str, str] | None = None, *, trusted: bool = False) -> Response:
        """A `trusted` URL is one that the user gave: its host, and no other, may have a private address."""
        target = _web_address(url)
        trusted_host = target.host if trusted else None
        try:
            async with asyncio.timeout_at(self._deadline):
                try:
                    return await self._follow(target, dict(headers or {}), trusted_host)
                except FetchError as error:
                    if error.retry_after is None or error.retry_after > _SHORT_WAIT:
                        raise
                    await asyncio.sleep(error.retry_after)
                return await self._follow(target, dict(headers or {}), trusted_host)
        except TimeoutError:
            limit = self._settings.total_seconds
            raise OutOfTimeError(f"wasn't fetched within the limit of {limit:g} s for a collection") from None

    async def post(self, url: str, document: Mapping[str, object]) -> None:
        """Send JSON to a URL that the user gave. The URL is a secret, so it needs TLS, and no redirect is followed."""
        target = _web_address(url)
        is_local = _is_loopback(target.host or "")
        if target.scheme != "https" and not is_local:
            raise FetchError("is not an https address")
        proxy = None if is_local else self._proxy_for(target)
        for may_repeat in (True, False):
            try:
                async with (
                    asyncio.timeout(self._settings.seconds),
                    self._trusting.post(target, json=document, proxy=proxy, allow_redirects=False) as response,
                ):
                    status, wait = response.status, _seconds_to_wait(response.headers)
            except (aiohttp.ClientError, OSError, ValueError) as error:
                raise FetchError(self._cause(error)) from None
            if status < 300:
                return
            if not (may_repeat and status == 429 and wait is not None and wait <= _SHORT_WAIT):
                raise _answered(status)
            await asyncio.sleep(wait)

    async def _follow(self, url: URL, headers: dict[str, str], trusted_host: str | None) -> Response:
        seconds_left = self._settings.seconds  # waiting for a turn doesn't count
        for _ in range(_MAX_REDIRECTS + 1):
            async with self._turn(url.host or ""):
                started = self._clock()
                try:
                    async with asyncio.timeout(seconds_left):
                        answer = await self._ask(url, headers, guard=url.host != trusted_host)
                except (aiohttp.ClientError, OSError, ValueError) as error:
                    raise FetchError(self._cause(error)) from None
                seconds_left -= self._clock() - started
            if isinstance(answer, Response):
                return answer
            if answer.origin() != url.origin():
                headers = {name: value for name, value in headers.items() if name.lower() != "authorization"}
            url = answer
        raise FetchError(f"redirects more than {_MAX_REDIRECTS} times")

    @asynccontextmanager
    async def _turn(self, host: str) -> AsyncIterator[None]:
        host = next((domain for domain in _PAUSES if f".{host}".endswith(f".{domain}")), host)
        pause = _PAUSES.get(host, 0)
        async with self._host_slots.setdefault(host, asyncio.Semaphore(1 if pause else self._settings.per_host)):
            await asyncio.sleep(self._not_before[host] - self._clock())
            async with self._slots:
                try:
                    yield
                finally:
                    self._not_before[host] = self._clock() + pause

    async def _ask(self, url: URL, headers: Mapping[str, str], *, guard: bool) -> Response | URL:
        """The response, or where it redirects to."""
        proxy = self._proxy_for(url)
        if guard and proxy:  # the proxy makes the connection, so the name can only be checked beforehand
            for found in await asyncio.get_running_loop().getaddrinfo(url.raw_host, url.port):
                self._check(str(found[4][0]))
        session = self._guarded if guard and not proxy else self._trusting
        async with session.get(url, headers=headers, proxy=proxy, allow_redirects=False) as response:
            status = response.status
            if status in _REDIRECTS and "Location" in response.headers:
                return _web_address(response.headers["Location"], url)
            if status >= 300 and status != 304:
                raise _answered(status, _seconds_to_wait(response.headers) if status in (429, 503) else None)
            return Response(str(response.url), status, response.headers, await self._read(response))

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        limit, body = self._settings.megabytes * 1e6, bytearray()
        too_large = FetchError(f"is over the limit of {self._settings.megabytes:g} MB for a response")
        if (response.content_length or 0) > limit:
            raise too_large
        async for chunk in response.content.iter_any():
            body += chunk
            if len(body) > limit:
                raise too_large
        return bytes(body)

    def _proxy_for(self, url: URL) -> str | None:
        proxy = self._proxies.get(url.scheme)
        return proxy if proxy and not urllib.request.proxy_bypass(url.host or "") else None

    def _public_socket(self, found: aiohttp.AddrInfoType) -> socket.socket:
        """The address checked is the one connected to, so no DNS answer can slip in between."""
        family, kind, protocol, _, address = found
        self._check(str(address[0]))
        return socket.socket(family, kind, protocol)

    def _check(self, address: str) -> None:
        if not may_visit(address, self._settings.private_networks):
            raise _PrivateAddressError(_PRIVATE)

    def _cause(self, error: BaseException) -> str:
        match error:
            case aiohttp.ClientConnectorCertificateError():
                return "has a certificate that can't be trusted"
            case aiohttp.ClientSSLError():
                return "can't make a secure connection"
            case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
                return "can't be reached through the proxy"
            case aiohttp.ClientConnectorDNSError() | socket.gaierror():
                return "has a host name that can't be found"
            case aiohttp.ClientConnectorError():
                return self._cause(error.os_error)
            case _PrivateAddressError():
                return _PRIVATE
            case TimeoutError() if not error.errno:
                return f"took over the limit of {self._settings.seconds:g} s for a fetch"
            case OSError():
                return f"can't be reached: {os.strerror(error.errno).lower()}" if error.errno else "can't be reached"
            case aiohttp.InvalidURL():
                return "has an address that can't be used"
        return "sent an answer that was cut short or garbled"


def _answered(status: int, retry_after: float | None = None) -> FetchError:
    return FetchError(f"answered {status} {responses.get(status, '')}".strip(), retry_after=retry_after, status=status)


def _web_address(text: str, base: URL | None = None) -> URL:
    with suppress(ValueError):
        url = base.join(URL(text)) if base else URL(text)
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    raise FetchError(f"{'redirects to something that is' if base else 'is'} not an http or https address")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _seconds_to_wait(headers: Mapping[str, str]) -> float | None:
    budget_is_spent = headers.get("X-RateLimit-Remaining") == "0"
    retry_after = headers.get("Retry-After") or (headers.get("X-RateLimit-Reset", "") if budget_is_spent else "")
    with suppress(ValueError, TypeError, OverflowError):
        if retry_after.strip().isdecimal():
            return min(int(retry_after), _LONGEST_WAIT)
        return min(max((parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds(), 0), _LONGEST_WAIT)
    return None
