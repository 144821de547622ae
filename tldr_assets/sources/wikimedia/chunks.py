"""A dump as runs of whole lines, whatever its size and compression."""

import bz2
import gzip
import zlib
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

import polars as pl

from tldr_assets.errors import InputError

CHUNK_BYTES = 16 << 20
# Wikidata's largest entities are a few megabytes, and the SQL dump's statements one.
_LONGEST_LINE = 256 << 20


class DumpError(InputError):
    """The message is a phrase to follow the dump's name."""


def read_chunks(path: Path, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    try:
        with _open(path) as file:
            while chunk := file.read(size):
                rest = file.readline(_LONGEST_LINE)
                if len(rest) == _LONGEST_LINE:
                    raise DumpError(f"has a line over the limit of {_LONGEST_LINE >> 20} MB")
                yield (chunk + rest).removeprefix(b"\xef\xbb\xbf")
    except EOFError:
        raise DumpError("is truncated: its compressed data ends early") from None
    except (OSError, zlib.error) as error:
        strerror = getattr(error, "strerror", None)
        raise DumpError(f"can't be read: {strerror}" if strerror else f"is corrupt: {error}") from None


def is_compressed(path: Path) -> bool:
    with _open(path) as file:
        return isinstance(file, gzip.GzipFile | bz2.BZ2File)


def to_lines(chunk: bytes) -> pl.Series:
    """Those that aren't blank."""
    lines = pl.Series("line", [chunk.decode(errors="replace")]).str.split("\n").explode().str.strip_chars(" \t\r")
    return lines.filter(lines != "")


def _open(path: Path) -> gzip.GzipFile | bz2.BZ2File | BufferedReader:
    with path.open("rb") as file:
        start = file.read(3)
    return gzip.open(path) if start[:2] == b"\x1f\x8b" else bz2.open(path) if start == b"BZh" else path.open("rb")
