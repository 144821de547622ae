"""Telling whether a table is still being written. A cut row of JSON is invalid, but a cut row of CSV looks whole."""

import time
from pathlib import Path

QUIET_SECONDS = 1.0


def table_size(path: Path, origin: str) -> int:
    """0 for a file of any other kind."""
    return path.stat().st_size if origin.lower().endswith((".csv", ".tsv")) and path.is_file() else 0


def ends_in_mid_line(path: Path, size: int) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(size - 2, 0))
        return not stream.read(min(size, 2)).rstrip(b"\0").endswith((b"\n", b"\r"))


def is_growing(path: Path, size: int, *, wait: bool) -> bool:
    """Whether it is no longer of that size. Many finished files lack a last line end, so a fresh one gets a moment."""
    status = path.stat()
    if wait and status.st_size == size and ends_in_mid_line(path, size):
        time.sleep(min(max(status.st_mtime + QUIET_SECONDS - time.time(), 0), QUIET_SECONDS))
    return path.stat().st_size != size
