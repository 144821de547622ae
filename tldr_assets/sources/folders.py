"""Where files come from: the inbox, other folders and S3 prefixes, all listed alike."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import xxhash

from tldr_assets.errors import InputError
from tldr_assets.settings.sources import FolderSource
from tldr_assets.sources.records import InputFile, printable
from tldr_assets.stores.s3 import S3Place, s3_errors

INBOX = "data/inbox"
# Hidden files, editors' locks and backups, downloads under way, what systems and Spark leave in folders, and what a
# data set says about itself.
_IGNORED = re.compile(
    r"[.~].*|#.*#|.*~|.*\.(part|partial|filepart|crdownload|download|tmp|temp|swp|lock|lck|crc)"
    r"|thumbs\.db|desktop\.ini|__macosx|_success|_temporary|.*:zone\.identifier"
    r"|(?-i:README|LICEN[CS]E|COPYING)(\.md|\.txt)?",
    re.IGNORECASE | re.DOTALL,
)


class Found(NamedTuple):
    """One file of a folder."""

    source: FolderSource
    origin: str
    stamp: str  # changes when the file does; empty if that can't be told
    checksum: Callable[[], str]  # of its bytes; empty if it can't be read
    on_disk: Callable[[], AbstractContextManager[Path]]

    def input_file(self, path: Path) -> InputFile:
        within = self.origin.removeprefix(self.source.path.rpartition("/")[0])
        return InputFile(self.origin, lambda: path.open("rb"), within if self.source.format == "opentldr" else None)


class Folder(Protocol):
    source: FolderSource

    def files(self) -> list[Found]:
        """Every file at any depth, in order. Raises a TldrError if the folder itself can't be listed."""


class LocalFolder:
    def __init__(self, source: FolderSource, home: Path) -> None:
        self.source = source
        self.path = home / Path(source.path).expanduser()
        # A folder may hold the project, whose reports must not come back as news.
        self._left_out = frozenset(map(os.path.realpath, [home, home / "data"]))

    def files(self) -> list[Found]:
        try:
            if self.path.is_file():
                return [self._found(printable(self.source.path), str(self.path))]
            os.scandir(self.path).close()
        except OSError as error:
            if self.source.path == INBOX and isinstance(error, FileNotFoundError):
                return []
            cause = "there is no such folder or file" if isinstance(error, FileNotFoundError) else error.strerror
            raise InputError(f"can't be read: {cause}") from None
        return list(self._walk(str(self.path), printable(self.source.path), self._left_out))

    def _walk(self, folder: str, origin: str, above: frozenset[str]) -> Iterator[Found]:
        """Links are followed, but not in rings."""
        if (real := os.path.realpath(folder)) in above:
            return
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except FileNotFoundError:
            return
        except OSError:  # reading it will name the cause
            yield self._found(origin, folder)._replace(stamp="")
            return
        for entry in entries:
            if _IGNORED.fullmatch(entry.name):
                continue
            name = f"{origin}/{printable(entry.name)}"
            if os.path.isdir(entry):  # noqa: PTH112
                yield from self._walk(entry.path, name, above | {real})
            elif os.path.isfile(entry) or not os.path.exists(entry):  # noqa: PTH110, PTH113
                yield self._found(name, entry.path)  # for a link to nothing, reading it will name the cause

    def _found(self, origin: str, path: str) -> Found:
        return Found(self.source, origin, stamp_of(path), partial(checksum_of, path), lambda: nullcontext(Path(path)))


class S3Folder:
    def __init__(self, source: FolderSource, connect: Callable[[], Any]) -> None:
        self.source, self._connect = source, connect

    @cached_property
    def _client(self) -> Any:
        return self._connect()

    def files(self) -> list[Found]:
        """The prefix is a whole folder or a whole key: `news` doesn't take in `news-old/`."""
        bucket, folder = S3Place.parse(self.source.path, {})
        client, found = self._client, []
        with s3_errors("list it", InputError):
            for page in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=folder.rstrip("/")):
                for entry in page.get("Contents", ()):
                    key, tag = entry["Key"], f"{entry['Size']}-{entry['ETag']}"
                    inside = f"{key}/".startswith(folder) and not key.endswith("/")
                    if inside and not any(map(_IGNORED.fullmatch, key[len(folder) :].split("/"))):
                        fetch = partial(self._downloaded, bucket, key)
                        found.append(
                            Found(self.source, printable(f"s3://{bucket}/{key}"), tag, partial(str, tag), fetch)
                        )
        return found

    @contextmanager
    def _downloaded(self, bucket: str, key: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as scratch:
            with s3_errors("download it", InputError), (path := Path(scratch, "object")).open("wb") as copy:
                copy.writelines(self._client.get_object(Bucket=bucket, Key=key)["Body"].iter_chunks(1 << 20))
            yield path


def stamp_of(path: str | Path) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 - a run with nothing to do stamps every file
    except OSError:
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def checksum_of(path: str | Path, size: int | None = None) -> str:
    """Of the file, or of so many of its first bytes. Empty if it can't be read."""
    checksum = xxhash.xxh3_128()
    try:
        with Path(path).open("rb") as stream:
            while block := stream.read(1 << 20 if size is None else min(1 << 20, size - stream.tell())):
                checksum.update(block)
    except OSError:
        return ""
    return checksum.hexdigest()
