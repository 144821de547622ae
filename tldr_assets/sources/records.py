"""What every file reader takes and gives, whatever the records stand for."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple, Self
from unicodedata import normalize

from tldr_assets.errors import InputError

MAX_ITEM_BYTES = 2_000_000
MAX_DEPTH = 200
# Escapes can make an item several times longer in a file than it is once read.
MAX_RECORD_CHARS = 4 * MAX_ITEM_BYTES
MAX_RAW_CHARS = 20_000
TOO_LARGE = "is over the limit of 2 MB for an item"
NOT_TEXT = "is not readable as text; save it as UTF-8"
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"

_SAMPLE_BYTES = 1 << 18
_S3_KEYS = re.compile("aws_secret_access_key|aws_access_key_id", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


class InputFile(NamedTuple):
    """`origin` is the name that people know the file by. It may be opened more than once."""

    origin: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    in_opentldr: str | None = None  # its path within an OpenTLDR data folder, which implies a class

    @classmethod
    def at(cls, path: Path, origin: str | None = None) -> Self:
        return cls(printable(origin or path.name), lambda: path.open("rb"))


class Shape(NamedTuple):
    """The field names that a caller expects, by which a reader tells records from a title row or a wrapper."""

    known: frozenset[str]
    needed: frozenset[str]  # a record has at least one of these
    own: frozenset[str] = frozenset()  # an object with one of these is a record, whatever lists it holds
    hint: str = ""  # what a header should have, if listing `needed` wouldn't say it well


class Record(NamedTuple):
    """Field names are as the file spells them: compare them through `field_name`."""

    place: str
    fields: dict[str, Any]
    opentldr: bool = False  # then its names are in lower case, and `class` says what it is


@dataclass(frozen=True)
class Refusal:
    """An item that can't be used or, with no place, a whole file."""

    origin: str
    place: str
    cause: str
    raw: str = field(default="", repr=False, compare=False)
    items: int = 1  # how many refusals it stands for

    def __post_init__(self) -> None:
        object.__setattr__(self, "cause", printable(self.cause))
        raw = _SURROGATE.sub("\ufffd", self.raw[:MAX_RAW_CHARS])
        # A repo_config may lie among the data, and refusals show in Dagster's UI.
        object.__setattr__(self, "raw", "" if _S3_KEYS.search(raw) else raw)

    def __str__(self) -> str:
        return f"{', '.join(filter(None, [self.origin, self.place]))}: {self.cause}"


def unreadable_as(kind: str, error: BaseException) -> InputError:
    cause = str(error).partition("\n")[0][:200] or type(error).__name__
    return InputError(f"is not readable as {kind}: {cause}")


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def storable(text: str) -> str:
    """JSON can spell half a surrogate pair, which no store accepts."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def as_number(typed: str) -> float:
    """For a figure below a thousand, in which a comma can only be a decimal point. Raises ValueError."""
    text = normalize("NFKC", typed).strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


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
def open_text(file: InputFile, within: int | None = None) -> Iterator[IO[str]]:
    """The file as text with `\\n` line ends. Bytes that don't decode become surrogates, which `checked` refuses.

    A caller that reads only so many bytes says so with `within`, and the encoding is judged by those.
    """
    with file.open() as stream:
        blocks = islice(iter(lambda: stream.read(_SAMPLE_BYTES), b""), within and within // _SAMPLE_BYTES + 1)
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    with file.open() as stream, io.TextIOWrapper(stream, _encoding(sample), errors="surrogateescape") as text:
        try:
            yield text
        except UnicodeDecodeError:  # in UTF-16 and the like
            raise InputError(NOT_TEXT) from None


def opening_of(file: InputFile, chars: int) -> str:
    with open_text(file, within=chars) as text:
        return text.read(chars)


def _encoding(sample: bytes) -> str:
    # One damaged byte in UTF-8 should cost one record; a detector would take the whole file for something else.
    text = sample.decode(errors="replace")
    damaged, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
    if 2 * damaged <= beyond_ascii and 10 * text.count("\0") <= len(text):
        return "utf-8-sig"

    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(sample, encoding_era=era, max_bytes=len(sample), prefer_superset=True)["encoding"] or "utf-8"


def bounded_lines(text: IO[str], first: int = 1) -> Iterator[tuple[int, str]]:
    """Numbered lines. One that is longer than MAX_RECORD_CHARS is cut just past that, so it never fills memory."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARS + 1), ""), first):
        rest = line
        while len(rest) > MAX_RECORD_CHARS and not rest.endswith("\n"):
            rest = text.readline(MAX_RECORD_CHARS + 1)
        yield number, line
