"""CSV and TSV as spreadsheets and people write it: any separator, with or without rows above the header."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from tldr_assets.sources.readers.header import HEADER_WITHIN_ROWS, distinct, expected_names, no_header
from tldr_assets.sources.records import (
    MAX_RECORD_CHARS,
    TOO_LARGE,
    InputFile,
    Record,
    Refusal,
    Shape,
    bounded_lines,
    checked,
    open_text,
)

Line = tuple[int, str]
Row = tuple[int, str, list[str] | str]  # its first line, its text, and its cells or what is wrong with it

_SEPARATORS = ",;\t|"
_MAX_HEADER_CHARS = 100_000
_MAX_PIECES = 100


def read_delimited(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_CHARS))
    with open_text(file) as text:
        lines = bounded_lines(text)
        top = list(islice(lines, HEADER_WITHIN_ROWS))
        if not any(line.strip() for _, line in top):
            return
        header_line, separator, header = _find_header(top, shape)
        names = distinct(header)
        rows = _rows(chain(top[header_line:], lines), separator)
        for number, raw, cells in _without_split_rows(rows, len(names)):
            place = f"line {number}"
            if isinstance(cells, str):
                yield Refusal(file.origin, place, cells, raw)
            elif cells == header or not any(map(str.strip, cells)):
                continue
            elif any(map(str.strip, cells[len(names) :])) or len(cells) == 1 < len(names):
                cause = f"has {len(cells)} of the header's {len(names)} cells"
                if len(cells) > 1:
                    cause = f"has {len(cells)} cells, the header {len(names)}; quote text that holds {separator!r}"
                yield Refusal(file.origin, place, cause, raw)
            else:
                yield checked(file.origin, place, dict(zip(names, cells, strict=False)), raw)


def read_header(file: InputFile, shape: Shape) -> list[str]:
    """The names that `read_delimited` gives the cells."""
    with open_text(file, within=_MAX_HEADER_CHARS) as text:
        top = text.read(_MAX_HEADER_CHARS).split("\n")[:HEADER_WITHIN_ROWS]
    return distinct(_find_header(list(enumerate(top, 1)), shape)[2])


def _find_header(top: list[Line], shape: Shape) -> tuple[int, str, list[str]]:
    """The line and separator that give the most expected names; the earliest, if several do.

    If the caller expects no names, the header is the first line.
    """
    best, most = None, 0
    for number, line in top if shape.needed else top[:1]:
        for separator in _SEPARATORS:
            cells = _split(line[:_MAX_HEADER_CHARS], separator)
            if (score := expected_names(cells, shape) if shape.needed else len(cells)) > most:
                best, most = (number, separator, cells), score
    if not best:
        raise no_header(shape)
    return best


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _rows(lines: Iterator[Line], separator: str) -> Iterator[Row]:
    """An unclosed quote swallows the rows after it, so after a fault reading starts again at the next line."""
    again: deque[Line] = deque()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(lines, None):
            size = len(line[1]) + (size if taken else 0)
            taken.append(line)
            if size > MAX_RECORD_CHARS:
                raise csv.Error
            yield line[1]

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield taken[0][0], "".join(line for _, line in taken), cells
                taken.clear()
            return
        except csv.Error:
            number, first = taken[0]
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            if len(first) > MAX_RECORD_CHARS:
                yield number, first, TOO_LARGE
            elif first.count('"') % 2:
                yield number, first, "has a quotation mark that is never closed"
            else:  # typed by hand, such as: "No deal" says minister
                yield number, first, _split(first, separator)


def _without_split_rows(rows: Iterator[Row], width: int) -> Iterator[Row]:
    """A row may leave out its last cells. But short rows that add up to a whole one are its pieces."""
    short: list[Row] = []
    for row in rows:
        if isinstance(row[2], str) or len(row[2]) >= width or len(short) >= _MAX_PIECES:
            yield from short
            yield row
            short = []
            continue
        short.append(row)
        while (cells := 1 + sum(len(piece[2][1:]) for piece in short)) > width:
            yield short.pop(0)
        if cells == width and len(short) > 1:
            raw = "".join(piece[1] for piece in short)
            yield short[0][0], raw, f"runs over {len(short)} lines; quote text that holds a line break"
            short = []
    yield from short
