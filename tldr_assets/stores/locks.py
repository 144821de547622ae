"""Taking turns: on one machine by a file lock, and between machines by a lease."""

import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout

from tldr_assets.digest import digest
from tldr_assets.errors import StoreError
from tldr_assets.stores.files import LocalFiles

LEASE_SECONDS = 30.0
_RENEWALS_PER_LEASE = 6
_SECONDS_BETWEEN_LOOKS = 0.25


@contextmanager
def folder_lock(data: Path, name: str, on_wait: Callable[[], object] = lambda: None) -> Iterator[bool]:
    """Gives False to a holder that takes it again. A killed holder frees it, and the next removes its drafts."""
    lock = FileLock(data / "locks" / f"{name}.lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        if lock.lock_counter > 1:
            yield False
            return
        if was_cut_short(data, name):
            LocalFiles(data).sweep()
        with under_way(data, name):
            yield True
    finally:
        lock.release()


@contextmanager
def under_way(data: Path, work: str) -> Iterator[None]:
    """Leaves a mark unless the work reaches its end. The caller holds the work's lock."""
    (mark := _mark(data, work)).touch()
    yield
    mark.unlink(missing_ok=True)


def was_cut_short(data: Path, work: str) -> bool:
    return _mark(data, work).exists()


def _mark(data: Path, work: str) -> Path:
    return data / "locks" / f"{work}.unfinished"


def folder_identity(data: Path) -> str:
    """The same for all who share the folder's locks, and different for a copy of the folder."""
    return digest(socket.gethostname(), data, (data / "locks").stat().st_ino)


class Versioned(Protocol):
    def read_version(self, name: str) -> tuple[bytes, str] | None: ...

    def write_if(self, name: str, data: bytes, version: str | None) -> bool: ...

    def discard(self, name: str) -> None: ...

    def location(self, name: str) -> str: ...


class Lease:
    """A file that names its holder, who rewrites it every few seconds.

    Another may take it after watching it stand unchanged for LEASE_SECONDS, so no two clocks are compared. The holder
    is a folder whose own lock is held: a lease in its name was left by a killed process, and is taken at once.
    """

    def __init__(self, files: Versioned, name: str, holder: str) -> None:
        self._files, self._name, self._holder = files, name, holder.encode()
        self._renewed_at = 0.0
        self._turn = threading.Lock()

    @contextmanager
    def held(self, on_wait: Callable[[], object]) -> Iterator[None]:
        self._acquire(on_wait)
        done = threading.Event()
        keeper = threading.Thread(target=self._keep, args=[done], daemon=True)
        keeper.start()
        try:
            yield
        finally:
            done.set()
            keeper.join()
            with suppress(StoreError):  # then it lapses
                if self._own_version():
                    self._files.discard(self._name)

    def confirm(self, within: float = 1 / 2) -> None:
        """Renew it unless that was done within that share of its life. A holder that slept may find it taken."""
        with self._turn:
            if time.time() - self._renewed_at < within * LEASE_SECONDS:
                return
            if not ((version := self._own_version()) and self._write(version)):
                raise StoreError(f"Another run took over {self._files.location(self._name)} while this one was held up")

    def _acquire(self, on_wait: Callable[[], object]) -> None:
        watched, since = "", 0.0
        while True:
            if not (found := self._files.read_version(self._name)):
                if self._write(None):
                    return
            else:
                data, version = found
                lapsed = version == watched and time.monotonic() - since > LEASE_SECONDS
                if (lapsed or data.startswith(self._holder)) and self._write(version):
                    return
                if not watched:
                    on_wait()
                if version != watched:
                    watched, since = version, time.monotonic()
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _keep(self, done: threading.Event) -> None:
        while not done.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE):
            with suppress(StoreError):  # the holder hears of it at its next write
                self.confirm(within=0)

    def _own_version(self) -> str | None:
        found = self._files.read_version(self._name)
        return found[1] if found and found[0].startswith(self._holder) else None

    def _write(self, version: str | None) -> bool:
        started = time.time()
        if written := self._files.write_if(self._name, b"%s %s" % (self._holder, uuid.uuid4().hex.encode()), version):
            self._renewed_at = started
        return written
