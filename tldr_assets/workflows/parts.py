"""A stream's batches as a folder of files, each message in exactly one of them.

A batch is written under a hidden name. Then a note of its offsets is written, and that is the moment at which it
counts. Only then does it get its name, and Kafka its commit. So after a kill, a draft without a note is thrown away
and read again, and a draft with one is named and not read again.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from tldr_assets.errors import StoreError
from tldr_assets.settings.endpoints import FileDestination
from tldr_assets.stores.files import LocalFiles
from tldr_assets.stores.formats import read_document, write_document
from tldr_assets.workflows.file_output import output_format, write_draft, writing

Offsets = dict[tuple[str, int], int]

_NOTE, _DRAFT = "note.json", "draft"


class Parts:
    """Its own files are in a hidden folder beside the parts' folder, which so holds nothing else."""

    def __init__(self, folder: Path, destination: FileDestination, group: str) -> None:
        self.folder, self._destination, self._group = folder, destination, group
        self._own = LocalFiles(folder.with_name(f".{folder.name}.progress"))
        self._number = 0

    @contextmanager
    def opened(self) -> Iterator[Offsets]:
        """Gives the offsets that were written but perhaps not committed."""
        if self.folder.is_file():
            raise StoreError(f"{self.folder} is a file, but a Kafka source writes a folder, with a file for each batch")
        lock = FileLock(self._own.root / "lock")
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            self._own.root.mkdir(exist_ok=True)
            try:
                lock.acquire(timeout=0)
            except Timeout:
                raise StoreError(f"Another workflow is writing to {self.folder}") from None
        try:
            yield self._recover()
        finally:
            lock.release()

    def add(self, frame: pl.DataFrame, offsets: Offsets) -> None:
        self._number += 1
        with writing(self.folder):
            write_draft(self._draft(), [frame], self._destination)
            self._note(offsets)
            self._publish()

    def committed(self) -> None:
        """Kafka knows now, so the group's offsets rule again, even if someone winds them back."""
        self._note({})

    def _recover(self) -> Offsets:
        note = read_document(self._own, _NOTE) or {"number": 0, "group": self._group, "offsets": []}
        self._number = note["number"]
        with writing(self.folder):
            if self._draft().exists():
                self._publish()
            for draft in self._own.root.glob(f"{_DRAFT}-*"):
                draft.unlink()
        numbers = (part.name.partition(".")[0].removeprefix("part-") for part in self.folder.glob("part-*"))
        self._number = max([self._number, *map(int, filter(str.isdecimal, numbers))])
        return {(topic, number): at for topic, number, at in note["offsets"] if note["group"] == self._group}

    def _draft(self) -> Path:
        return self._own.root / f"{_DRAFT}-{self._number}"

    def _note(self, offsets: Offsets) -> None:
        listed = [[*partition, offset] for partition, offset in offsets.items()]
        write_document(self._own, _NOTE, {"number": self._number, "group": self._group, "offsets": listed})

    def _publish(self) -> None:
        kind = output_format(self._destination)
        packed = kind in ("csv", "json") and self.folder.suffix.lower() == ".gz"
        self._draft().replace(self.folder / f"part-{self._number:08}.{kind}{'.gz' * packed}")
        _sync(self.folder)


def _sync(folder: Path) -> None:
    """A new name survives a power cut only once its folder has been flushed."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
