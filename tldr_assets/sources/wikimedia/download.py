"""Downloads that take hours: straight to disk, and on from where they stopped, in this run or an earlier one.

The caller names the partial file after the dump's version, so its bytes are never joined to another version's.
"""

import asyncio
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import aiohttp

from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.sources.fetch import Fetcher, FetchError, with_fetcher
from tldr_assets.stores.s3 import s3_errors

_HEADERS = {"User-Agent": "tldr-assets (dump reader)", "Accept-Encoding": "identity"}
_A_YEAR = 365 * 86_400
_CHANGED = "changed while it was being downloaded; try again"


def look_at(url: str, settings: FetchSettings) -> Mapping[str, str]:
    """The response's headers."""
    return _transfer(url, {}, settings, lambda response: None)


def version_of(headers: Mapping[str, str]) -> str:
    """Empty if the server gives no way to tell one version from the next."""
    return headers.get("ETag") or headers.get("Last-Modified") or ""


def download_url(url: str, version: str, part: Path, settings: FetchSettings) -> None:
    def attempt(have: int) -> None:
        def place(response: aiohttp.ClientResponse) -> Path:
            if version_of(response.headers) != version:
                raise FetchError(_CHANGED)
            if response.status != 206:
                part.write_bytes(b"")
            elif not re.match(rf"bytes {have}-", response.headers.get("Content-Range", "")):
                raise FetchError("answered with another part of the file than was asked for")
            return part

        try:
            _transfer(url, {"Range": f"bytes={have}-"} if have and version else {}, settings, place)
        except FetchError as error:
            if not (have and error.status == 416):  # nothing is left to send
                raise

    _persist(attempt, part)


def download_object(client: Any, bucket: str, key: str, size: int, version: str, part: Path) -> None:
    def attempt(have: int) -> None:
        with s3_errors("download it", FetchError), part.open("ab") as file:
            if have < size:
                answer = client.get_object(Bucket=bucket, Key=key, IfMatch=version, Range=f"bytes={have}-")
                file.writelines(answer["Body"].iter_chunks(1 << 20))

    _persist(attempt, part)


def _persist(attempt: Callable[[int], None], part: Path) -> None:
    """Try again for as long as each try gets further."""
    part.parent.mkdir(parents=True, exist_ok=True)
    part.touch()
    while True:
        have = part.stat().st_size
        try:
            return attempt(have)
        except FetchError:
            if part.stat().st_size <= have:
                raise


_Place = Callable[[aiohttp.ClientResponse], Path | None]


class _Downloader(Fetcher):
    """It has no limit of size or time, only one on silence."""

    def __init__(self, settings: FetchSettings, place: _Place, on_data: Callable[[], None]) -> None:
        super().__init__(settings.model_copy(update={"seconds": _A_YEAR, "total_seconds": _A_YEAR}))
        self._place, self._on_data = place, on_data

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        if path := self._place(response):
            with path.open("ab") as file:
                async for data in response.content.iter_any():
                    file.write(data)
                    self._on_data()
        return b""


def _transfer(url: str, headers: Mapping[str, str], settings: FetchSettings, place: _Place) -> Mapping[str, str]:
    async def work(_: Fetcher) -> Mapping[str, str]:
        silence, clock = asyncio.timeout(settings.seconds), asyncio.get_running_loop().time
        downloader = _Downloader(settings, place, lambda: silence.reschedule(clock() + settings.seconds))
        try:
            async with silence:
                return (await downloader.get(url, {**_HEADERS, **headers}, trusted=True)).headers
        except TimeoutError:
            raise FetchError(f"sent nothing for {settings.seconds:g} s") from None
        finally:
            await downloader.close()

    return with_fetcher(settings, work)
