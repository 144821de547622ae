"""Finding dumps on disk, on S3 or on the web, and telling their dates and versions without reading them."""

import glob
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tldr_assets.digest import digest
from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.sources.fetch import FetchError
from tldr_assets.sources.folders import stamp_of
from tldr_assets.sources.wikimedia.chunks import DumpError
from tldr_assets.sources.wikimedia.download import download_object, download_url, look_at, version_of
from tldr_assets.stores.s3 import S3Place, s3_errors

_DATE_IN_NAME = re.compile(r"(?<!\d)(20\d\d)-?(\d\d)(?:-?(\d\d))?(?!\d)")
# What lies beside the dumps in a mirror's folder.
_NOT_A_DUMP = re.compile(r"[._].*|.*sums(\.txt)?|.*\.(md|html|xml|part|crdownload)|readme.*", re.IGNORECASE)


@dataclass(frozen=True)
class Dump:
    name: str  # safe to show: of a URL, only the host and the file's name
    stamp: str  # changes when the dump does
    modified: date
    path: Path  # where it is, or is downloaded to
    download: Callable[[Path], None] | None = field(default=None, repr=False)

    @property
    def named_day(self) -> date | None:
        """The date in the file's name; of a month, its first day."""
        for year, month, day in _DATE_IN_NAME.findall(self.name.rpartition("/")[2]):
            with suppress(ValueError):
                return date(int(year), int(month), int(day or 1))
        return None

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """Errors in reading it come out with its name. A download is removed once it has been read or found bad."""
        with _naming(self.name):
            if not self.download:
                yield self.path
                return
            self.download(self.path)
            try:
                yield self.path
            except DumpError:
                self.path.unlink()
                raise
            self.path.unlink()


@dataclass(frozen=True)
class DumpFinder:
    home: Path
    downloads: Path
    fetching: FetchSettings
    connect_s3: Callable[[], Any]

    def find(self, location: str) -> list[Dump]:
        """One dump; or of a folder, a pattern or an S3 prefix, all that it holds."""
        scheme = location.partition("://")[0].lower() if "://" in location else ""
        return {"": self._local, "s3": self._s3}.get(scheme, self._web)(location)

    def _local(self, location: str) -> list[Dump]:
        path = self.home / Path(location).expanduser()
        if path.is_file():
            files = [path]
        else:
            found = path.rglob("*") if path.is_dir() else map(Path, glob.glob(str(path)))  # noqa: PTH207 - it is absolute
            files = sorted(file for file in found if file.is_file() and not _NOT_A_DUMP.fullmatch(file.name))
        if not files:
            raise InputError(f"{path} {'holds no dump' if path.is_dir() else 'does not exist'}")
        modified = (datetime.fromtimestamp(file.stat().st_mtime, UTC).date() for file in files)
        return [
            Dump(str(file), digest(file.resolve(), stamp_of(file)), day, file)
            for file, day in zip(files, modified, strict=True)
        ]

    def _s3(self, location: str) -> list[Dump]:
        (bucket, folder), client, dumps = S3Place.parse(location, {}), self.connect_s3(), []
        with s3_errors(f"list {location}", InputError):
            for page in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=folder.rstrip("/")):
                for entry in page.get("Contents", ()):
                    key, size = entry["Key"], entry["Size"]
                    if f"{key}/".startswith(folder) and size and not _NOT_A_DUMP.fullmatch(key.rpartition("/")[2]):
                        name, fetch = f"s3://{bucket}/{key}", partial(download_object, client, bucket, key, size)
                        dumps.append(self._remote(name, name, entry["ETag"], entry["LastModified"], fetch))
        if not dumps:
            raise InputError(f"{location} does not exist")
        return dumps

    def _web(self, url: str) -> list[Dump]:
        name = "A dump's URL"
        with suppress(ValueError):
            name = f"{urlsplit(url).hostname}/{urlsplit(url).path.rpartition('/')[2]}"
        with _naming(name):
            headers = look_at(url, self.fetching)
        modified = datetime.now(UTC)
        with suppress(ValueError, KeyError):
            modified = parsedate_to_datetime(headers["Last-Modified"])
        fetch = partial(download_url, url, settings=self.fetching)
        return [self._remote(name, url, version_of(headers), modified, fetch)]

    def _remote(
        self, name: str, address: str, version: str, modified: datetime, fetch: Callable[[str, Path], None]
    ) -> Dump:
        def download(part: Path) -> None:
            for outdated in set(self.downloads.glob(f"{digest(address)}-*.part")) - {part}:
                outdated.unlink()
            fetch(version, part)

        stamp = digest(address, version, modified.date())
        return Dump(name, stamp, modified.date(), self.downloads / f"{digest(address)}-{stamp}.part", download)


def months_before(location: str, day: date, months: int) -> list[str]:
    """The location with `{year}` and `{month}` filled in, for the whole months before the day."""
    numbers = (divmod(day.year * 12 + day.month - 1 - back, 12) for back in range(months, 0, -1))
    filled = (location.replace("{year}", str(year)).replace("{month}", f"{month + 1:02}") for year, month in numbers)
    return list(dict.fromkeys(filled))


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (DumpError, FetchError) as error:
        raise InputError(f"{name}{':' if str(error)[0].isupper() else ''} {error}") from None
