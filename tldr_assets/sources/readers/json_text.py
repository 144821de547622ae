"""JSON Lines, and JSON documents of any size."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import orjson

from tldr_assets.sources.records import (
    MAX_RECORD_CHARS,
    TOO_DEEP,
    TOO_LARGE,
    InputFile,
    Record,
    Refusal,
    Shape,
    bounded_lines,
    checked,
    field_name,
    open_text,
    opening_of,
)

# Unlike orjson it takes NaN, which pandas writes, and raw tabs in strings.
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else name)
_FIRST_LOOK = 16_384
_DOCUMENT = re.compile(r'\s*(?:\[\s*(?:\{|\]\s*$)|\{[^\S\n]*\n\s*")')
_BETWEEN_VALUES = re.compile(r"[\s,:\ufeff\x1a]*")
_MEMBER_NAME = re.compile(r'"([^"\\]*)"\s*:')
_STRUCTURE = re.compile(r'\\.|["\[\]{},\n]')


def read_json_lines(file: InputFile, shape: Shape, first_line: int = 1) -> Iterator[Record | Refusal]:
    if _DOCUMENT.match(opening_of(file, 4096)):  # under the wrong extension
        yield from read_json(file, shape)
        return
    with open_text(file) as text:
        for number, line in bounded_lines(text, first_line):
            if len(line) > MAX_RECORD_CHARS:
                yield Refusal(file.origin, f"line {number}", TOO_LARGE, line)
            elif line := line.strip(" \t\n,\ufeff\x1a"):
                yield read_object(file.origin, f"line {number}", line)


def read_object(origin: str, place: str, text: str) -> Record | Refusal:
    """One line, or one message."""
    try:
        return checked(origin, place, _parse(text), text)
    except (ValueError, RecursionError) as error:
        return Refusal(origin, place, _cause(error), text)


def read_json(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    """An array of records, an object that wraps such an array, one record, or several of these in a row."""
    with open_text(file) as text:
        document = _Document(file.origin, text, shape)
        while mark := document.peek():
            if mark == "[":
                yield from document.array()
            elif mark == "{":
                yield from document.outer_object()
            else:
                yield document.refuse(f"is not valid JSON: expected [ or {{, not {mark!r}")
                document.skip_line()


def read_named_lists(file: InputFile, field: str) -> Iterator[Record | Refusal]:
    """An object whose members are lists of records. Each record gets its list's name as `field`."""
    with open_text(file) as text:
        for name, each in _Document(file.origin, text, Shape(frozenset(), frozenset())).named_lists():
            yield each if isinstance(each, Refusal) else Record(each.place, each.fields | {field: name})


def _parse(line: str) -> Any:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return _LENIENT.decode(line)
    # orjson rounds whole numbers past 64 bits, which would merge ids.
    rounded = isinstance(value, dict) and any(type(each) is float and abs(each) >= 2**63 for each in value.values())
    return _LENIENT.decode(line) if rounded else value


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"is not valid JSON: {_fault(error)} at column {error.colno}"
    return TOO_DEEP if isinstance(error, RecursionError) else "has a number that is too long"


def _fault(error: json.JSONDecodeError) -> str:
    return error.msg.removesuffix(" at").lower()


class _Document:
    """A window on a JSON text that always holds the next record whole, if that is within the limit."""

    def __init__(self, origin: str, text: IO[str], shape: Shape) -> None:
        self._origin, self._text, self._shape = origin, text, shape
        self._window, self._at, self._ended = "", 0, False
        self._line, self._items = 1, 0

    def peek(self) -> str:
        """The first character of the next value or closing bracket; empty at the end."""
        while True:
            self._fill()
            gap = _BETWEEN_VALUES.match(self._window, self._at)
            if not gap or gap.end() == self._at:
                return self._window[self._at : self._at + 1]
            self._move(gap.end())

    def array(self) -> Iterator[Record | Refusal]:
        self._move(self._at + 1)
        while (mark := self.peek()) not in ("]", ""):
            yield self._record()
        if not mark:
            yield self.refuse("is not valid JSON: the file ends before its list does")
        self._move(self._at + 1)

    def named_lists(self) -> Iterator[tuple[str, Record | Refusal]]:
        name = ""
        while mark := self.peek():
            if mark == "[":
                yield from ((name, each) for each in self.array())
            elif mark in "{}":
                self._move(self._at + 1)
            elif found := _MEMBER_NAME.match(self._window, self._at):
                name = found[1]
                self._move(found.end())
            else:
                yield name, self._record()

    def outer_object(self) -> Iterator[Record | Refusal]:
        try:
            value, _ = self._decode()
            wraps = self._wraps(value)
        except (ValueError, RecursionError):  # too large for the window, or broken somewhere
            wraps = self._opens_a_wrapper()
        yield from self._wrapper() if wraps else [self._record()]

    def refuse(self, cause: str) -> Refusal:
        return Refusal(self._origin, self._next_place(), cause, self._window[self._at : self._at + 200])

    def skip_line(self) -> None:
        self._move(self._window.find("\n", self._at) + 1 or len(self._window))

    def _decode(self) -> tuple[Any, int]:
        """The next value and where it ends. An error costs as much as the text it is given, so that starts short."""
        size = _FIRST_LOOK
        while True:
            try:
                value, length = _LENIENT.raw_decode(self._window[self._at : self._at + size])
                return value, self._at + length
            except json.JSONDecodeError as error:
                cut_short = error.pos > size - 20 or error.msg.startswith("Unterminated")
                if not cut_short or self._at + size >= len(self._window):
                    raise
            size *= 8

    def _wraps(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return False
        names = {field_name(name) for name, member in value.items() if isinstance(member, str)}
        if names & self._shape.own:
            return False
        empty = [] in value.values() and not names & self._shape.needed
        return empty or any(self._lists_records(member) or self._wraps(member) for member in value.values())

    def _lists_records(self, value: Any) -> bool:
        return isinstance(value, list) and any(
            isinstance(each, dict) and not self._shape.needed.isdisjoint(map(field_name, each)) for each in value
        )

    def _opens_a_wrapper(self) -> bool:
        """Whether a list of objects begins before any field that only a record has."""
        opening = self._window[self._at : self._at + _FIRST_LOOK]
        for name in re.compile(r'"([^"\\]{1,100})"\s*:\s*(\[\s*\{)?').finditer(opening):
            if name[2] or field_name(name[1]) in self._shape.own:
                return bool(name[2])
        return False

    def _wrapper(self) -> Iterator[Record | Refusal]:
        depth = 0
        while mark := self.peek():
            if mark in "{}":
                depth += 1 if mark == "{" else -1
                self._move(self._at + 1)
                if not depth:
                    return
                continue
            try:
                value, end = self._decode()
            except (ValueError, RecursionError):
                yield from self.array() if mark == "[" else [self._record()]
                continue
            if self._lists_records(value):
                yield from self.array()
            else:
                self._move(end)

    def _record(self) -> Record | Refusal:
        place, window, start, line = self._next_place(), self._window, self._at, self._line
        try:
            value, end = self._decode()
        except (ValueError, RecursionError) as error:
            size = self._skip_value()
            cause = TOO_LARGE if size > MAX_RECORD_CHARS else _cause(error)
            if isinstance(error, json.JSONDecodeError) and size <= MAX_RECORD_CHARS:
                cause = f"is not valid JSON: {_fault(error)} on line {line + error.lineno - 1}"
            return Refusal(self._origin, place, cause, window[start : start + size])
        self._move(end)
        return checked(self._origin, place, value, window[start:end])

    def _skip_value(self) -> int:
        """Pass a broken value by its brackets alone, and give its length. No string outlasts its line."""
        depth, quoted, size = 0, False, 0
        while self._at < len(self._window):
            for token in _STRUCTURE.finditer(self._window, self._at):
                mark = token[0]
                if mark in '"\n':
                    quoted = mark == '"' and not quoted
                elif not quoted:
                    depth += (mark in "[{") - (mark in "]}")
                    if depth <= 0:
                        end = max(token.end() + min(depth, 0), self._at + 1)
                        size += end - self._at
                        self._move(end)
                        return size
            size += len(self._window) - self._at
            self._move(len(self._window))
            self._fill()
        return size

    def _next_place(self) -> str:
        self._items += 1
        return f"item {self._items} (line {self._line})"

    def _move(self, to: int) -> None:
        self._line += self._window.count("\n", self._at, to)
        self._at = to

    def _fill(self) -> None:
        if not self._ended and len(self._window) - self._at <= MAX_RECORD_CHARS:
            more = self._text.read(2 * MAX_RECORD_CHARS)
            self._window, self._at, self._ended = self._window[self._at :] + more, 0, not more
