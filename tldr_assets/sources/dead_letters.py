"""What could not be read from a stream or by a workflow, kept whole with the cause."""

import base64
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import orjson

from tldr_assets.digest import digest
from tldr_assets.sources.records import Refusal
from tldr_assets.stores.files import Files

DEAD_LETTERS = "state/dead_letters"


class DeadLetter(NamedTuple):
    origin: str
    place: str
    cause: str
    value: bytes | None


def text_of(value: bytes | None) -> str:
    """A message as text. Raises ValueError with the cause, if it isn't any."""
    if value is None:
        raise ValueError("has no value")
    try:
        return value.decode()
    except UnicodeError:
        raise ValueError("is not UTF-8 text") from None


def keep(files: Files, folder: str, letters: Sequence[DeadLetter]) -> None:
    """Durably, as JSON Lines. The same letters get the same file, so reading them again adds nothing."""
    if letters:
        lines = b"".join(orjson.dumps(_fields(letter), option=orjson.OPT_APPEND_NEWLINE) for letter in letters)
        files.write(f"{folder}/{digest(lines)}.jsonl", lines, durable=True)


def remove(files: Files, refusals: Iterable[Refusal]) -> None:
    """Take the letters that those refusals stand for out of the lake."""
    # A batch's refusals have an origin below their topic's.
    unwanted = {(each.origin.partition("/")[0], each.place) for each in refusals}
    for name in (f"{DEAD_LETTERS}/{name}" for name in files.names(DEAD_LETTERS)):
        lines = (files.read(name) or b"").splitlines(keepends=True)
        kept = [line for line in lines if itemgetter("origin", "place")(orjson.loads(line)) not in unwanted]
        if not kept:
            files.delete(name)
        elif kept != lines:
            files.write(name, b"".join(kept), durable=True)


def _fields(letter: DeadLetter) -> dict[str, Any]:
    fields = letter._asdict()
    try:
        return fields | {"value": None if letter.value is None else letter.value.decode()}
    except UnicodeError:
        return fields | {"value": None, "value_base64": base64.b64encode(letter.value or b"").decode()}
