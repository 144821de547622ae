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
    opening_of,
)

Line = tuple[int, str]
Row = tuple[int, str, list[str] | str]  # its first line, its text, and its cells or what is wrong with it

SEPARATORS = ",;\t|"
_MAX_HEADER_CHARS = 100_000
_MAX_PIECES = 100


def read_delimited(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    with open_text(file) as text:
        lines = bounded_lines(text)
        top = list(islice(lines, HEADER_WITHIN_ROWS))
        if any(line.strip() for _, line in top):
            header_line, separator, header = _find_header(top, shape)
            yield from read_rows(file.origin, chain(top[header_line:], lines), separator, header, distinct(header))


def read_rows(
    origin: str, lines: Iterator[Line], separator: str, header: list[str], names: list[str]
) -> Iterator[Record | Refusal]:
    """The lines below a header. Empty rows and repeats of the header are skipped."""
    for number, raw, cells in _without_broken_rows(split_rows(lines, separator), len(names)):
        place = f"line {number}"
        if isinstance(cells, str):
            yield Refusal(origin, place, cells, raw)
        elif cells == header or not any(map(str.strip, cells)):
            continue
        elif len(cells) == 1 < len(names):
            yield Refusal(origin, place, f"has 1 of the header's {len(names)} cells", raw)
        elif any(map(str.strip, cells[len(names) :])):
            cause = f"has {len(cells)} cells, the header {len(names)}; quote text that holds {separator!r}"
            yield Refusal(origin, place, cause, raw)
        else:
            yield checked(origin, place, dict(zip(names, cells, strict=False)), raw)


def _cells_of(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def read_header(file: InputFile, shape: Shape) -> list[str]:
    """The names that `read_delimited` gives the cells."""
    top = opening_of(file, _MAX_HEADER_CHARS).split("\n")[:HEADER_WITHIN_ROWS]
    return distinct(_find_header(list(enumerate(top, 1)), shape)[2])


def _find_header(top: list[Line], shape: Shape) -> tuple[int, str, list[str]]:
    """The line and separator that give the most expected names; the earliest, if several do.

    If the caller expects no names, the header is the first line.
    """
    best, most = None, 0
    for number, line in top if shape.needed else top[:1]:
        for separator in SEPARATORS:
            cells = _cells_of(line[:_MAX_HEADER_CHARS], separator)
            if (score := expected_names(cells, shape) if shape.needed else len(cells)) > most:
                best, most = (number, separator, cells), score
    if not best:
        raise no_header(shape)
    return best


def split_rows(lines: Iterator[Line], separator: str) -> Iterator[Row]:
    """An unclosed quote swallows the rows after it, so after a fault reading starts again at the next line."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_CHARS))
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
                yield number, first, _cells_of(first, separator)


def _without_broken_rows(rows: Iterator[Row], width: int) -> Iterator[Row]:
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
