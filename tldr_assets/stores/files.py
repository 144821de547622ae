"""The lake's lowest layer: named blobs that are replaced whole."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from tldr_assets.errors import StoreError


class Files(Protocol):
    """Names are relative and use `/`. A reader sees a whole old file or a whole new one, never a part."""

    def read(self, name: str) -> bytes | None:
        """The file's bytes, or None if there is no such file."""

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        """Replace the file. A durable write survives a power cut: use it for what can't be rebuilt."""

    def delete(self, name: str) -> None:
        """Remove the file, if it exists."""

    def names(self, folder: str) -> list[str]:
        """Every file at any depth below the folder, relative to it and sorted."""

    def location(self, name: str) -> str:
        """Where a person can find the file."""


class LocalFiles:
    """Files below a folder on this machine."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, name: str) -> bytes | None:
        with self._naming("read", name), suppress(FileNotFoundError):
            return (self.root / name).read_bytes()
        return None

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        path = self.root / name
        draft = path.with_name(f".{uuid.uuid4().hex}.part")
        with self._naming("write", name):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with draft.open("wb") as file:
                    file.write(data)
                    if durable:
                        file.flush()
                        os.fsync(file.fileno())
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        with self._naming("delete", name):
            (self.root / name).unlink(missing_ok=True)

    def names(self, folder: str) -> list[str]:
        top = self.root / folder
        found = []
        for parent, _, files in os.walk(top):
            prefix = "" if parent == str(top) else f"{Path(parent).relative_to(top).as_posix()}/"
            found += [prefix + file for file in files if not file.startswith(".")]
        return sorted(found)

    def location(self, name: str) -> str:
        return str(self.root / name)

    @contextmanager
    def _naming(self, action: str, name: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"Can't {action} {self.location(name)}: {error.strerror}") from error
