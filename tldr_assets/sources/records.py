"""What every file reader takes and gives, whatever the records stand for."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

MAX_ITEM_BYTES = 2_000_000
MAX_DEPTH = 200
# Escapes can make an item several times longer in a file than it is once read.
MAX_RECORD_CHARS = 4 * MAX_ITEM_BYTES
MAX_RAW_CHARS = 20_000
TOO_LARGE = "is over the limit of 2 MB for an item"
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"

_SAMPLE_BYTES = 1 << 18
_SURROGATE = re.compile("[\ud800-\udfff]")


class InputFile(NamedTuple):
    """`origin` is the name that people know the file by. It may be opened more than once."""

    origin: str
    open: Callable[[], IO[bytes]]

    @classmethod
    def at(cls, path: Path, origin: str | None = None) -> Self:
        return cls(printable(origin or path.name), lambda: path.open("rb"))


class Shape(NamedTuple):
    """The field names that a caller expects, by which a reader tells records from a title row or a wrapper."""

    known: frozenset[str]
    needed: frozenset[str]  # a record has at least one of these
    own: frozenset[str] = frozenset()  # an object with one of these is a record, whatever lists it holds


class Record(NamedTuple):
    """Field names are as the file spells them: compare them through `field_name`."""

    place: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class Refusal:
    """An item that can't be used or, with no place, a whole file."""

    origin: str
    place: str
    cause: str
    raw: str = field(default="", repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "cause", printable(self.cause))
        object.__setattr__(self, "raw", _SURROGATE.sub("\ufffd", self.raw[:MAX_RAW_CHARS]))

    def __str__(self) -> str:
        return f"{', '.join(filter(None, [self.origin, self.place]))}: {self.cause}"


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would act on."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


@lru_cache(maxsize=4096)
def field_name(given: str) -> str:
    """`Published At`, `published_at` and `publishedAt` are all `publishedat`."""
    return "".join(filter(str.isalnum, given.casefold()))


def checked(origin: str, place: str, value: Any, raw: str) -> Record | Refusal:
    """A parsed value as a record, if it is one and is within the limits."""
    if not isinstance(value, dict):
        return Refusal(origin, place, "is not an object with named fields", raw)
    if not raw.isascii() and _SURROGATE.search(raw):
        return Refusal(origin, place, "has bytes that aren't in the file's encoding; save it as UTF-8", raw)
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        members = (member for outer in level for member in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [member for member in members if isinstance(member, dict | list)]):
            return Record(place, value)
    return Refusal(origin, place, TOO_DEEP, raw)


@contextmanager
def open_text(file: InputFile) -> Iterator[IO[str]]:
    """The file as text with `\\n` line ends. Bytes that don't decode become surrogates, which `checked` refuses."""
    with file.open() as stream:
        blocks = iter(lambda: stream.read(_SAMPLE_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    with file.open() as stream, io.TextIOWrapper(stream, _encoding(sample), errors="surrogateescape") as text:
        yield text


def _encoding(sample: bytes) -> str:
    # One damaged byte in UTF-8 should cost one record; a detector would take the whole file for something else.
    text = sample.decode(errors="replace")
    damaged, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
    if 2 * damaged <= beyond_ascii and 10 * text.count("\0") <= len(text):
        return "utf-8-sig"

    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(sample, encoding_era=era, max_bytes=len(sample), prefer_superset=True)["encoding"] or "utf-8"


def bounded_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines. One that is longer than MAX_RECORD_CHARS is cut just past that, so it never fills memory."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARS + 1), ""), 1):
        rest = line
        while len(rest) > MAX_RECORD_CHARS and not rest.endswith("\n"):
            rest = text.readline(MAX_RECORD_CHARS + 1)
        yield number, line
