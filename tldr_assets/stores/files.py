"""The lake's lowest layer: named blobs that are replaced whole."""

import os
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Protocol, TypeVar

from tldr_assets.errors import StoreError

Item = TypeVar("Item")
Result = TypeVar("Result")

_DRAFT = re.compile(r"\.[0-9a-f]{32}\.part")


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

    def folders(self, folder: str) -> list[str]:
        """The folders directly below it that hold a file, sorted. Quicker than listing their files."""

    def location(self, name: str) -> str:
        """Where a person can find the file."""

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """The work's result for each item, in order. Where a file costs a round trip, several go at once."""


class LocalFiles:
    """Files below a folder on this machine."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, name: str) -> bytes | None:
        with self._naming("read", name), suppress(FileNotFoundError):
            return (self.root / name).read_bytes()
        return None

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        with self._naming("write", name):
            try:
                _replace(self.root / name, data, durable)
            except FileNotFoundError:  # another process swept the draft away
                _replace(self.root / name, data, durable)

    def sweep(self) -> None:
        """Remove the drafts that killed writers left. A live writer that loses its draft writes it again."""
        for top in self.root.iterdir():  # each may be a link to another disk
            walked = (Path(at, name) for at, _, names in os.walk(top) for name in names if _DRAFT.fullmatch(name))
            for draft in [top] if _DRAFT.fullmatch(top.name) else walked:
                draft.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        with self._naming("delete", name):
            (self.root / name).unlink(missing_ok=True)

    def names(self, folder: str) -> list[str]:
        top = f"{self.root / folder}{os.sep}"  # as text: pathlib is slow over a year of folders
        found = []
        for parent, _, files in os.walk(top):
            prefix = "" if parent == top else f"{parent.removeprefix(top).replace(os.sep, '/')}/"
            found += [prefix + file for file in files if not file.startswith(".")]
        return sorted(found)

    def folders(self, folder: str) -> list[str]:
        def holds_a_file(path: Path) -> bool:
            return any(not file.startswith(".") for _, _, files in os.walk(path) for file in files)

        return sorted(path.name for path in (self.root / folder).glob("*") if holds_a_file(path))

    def location(self, name: str) -> str:
        return str(self.root / name)

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return [work(item) for item in items]

    @contextmanager
    def _naming(self, action: str, name: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"Can't {action} {self.location(name)}: {error.strerror}") from error


@contextmanager
def replacing(path: Path, *, sweepable: bool = False) -> Iterator[Path]:
    """Gives a draft to write, which then takes the path's place; so the file appears whole or not at all."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part" if sweepable else f".{path.name}.{os.getpid()}.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(path: Path, data: bytes, durable: bool) -> None:
    with replacing(path, sweepable=True) as draft, draft.open("wb") as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())
    if durable:  # the new name is the folder's to keep
        with suppress(OSError), ExitStack() as stack:  # not every file system can sync one
            stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
            os.fsync(folder)
