"""CSV as a frame of text: by Polars if the file is clean, else by the reader that the inbox uses."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path

import polars as pl

from tldr_assets.errors import InputError
from tldr_assets.settings.endpoints import FileSource
from tldr_assets.sources.readers.delimited import SEPARATORS, Line, read_rows, split_rows
from tldr_assets.sources.readers.header import HEADER_WITHIN_ROWS, distinct
from tldr_assets.sources.records import InputFile, Record, Refusal, bounded_lines, field_name, open_text

_LOOK_BYTES = 1 << 18


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    header: list[str]  # as the file has it; empty if it has none
    lines_above: int  # the first row of data
    padded: bool  # with a space after each separator
    unnamed: list[str]


def find_layout(file: InputFile, source: FileSource) -> Layout | None:
    """None if the file is empty."""
    with open_text(file, within=_LOOK_BYTES) as text:
        lines = dropwhile(lambda line: _is_blank(line[1]), islice(bounded_lines(text), source.skiprows, None))
        top = list(islice(lines, 2 * (HEADER_WITHIN_ROWS + (source.header if isinstance(source.header, int) else 0))))
    if not top:
        return None
    given = source.given_names
    separator = source.delimiter or source.sep or max(SEPARATORS, key=lambda mark: _fit(_rows(top, mark)))
    found = _rows(top, separator)
    rows = [cells for _, _, cells in found]
    at = _header_row(rows, source) if source.header == "infer" else source.header
    if at is not None and at >= len(rows):
        raise InputError(f"has no row {at} to take as its header")
    header = [] if at is None else rows[at]
    width = len(header) or _usual_width(rows)[0]
    if given and len(given) != width and (len(given) > width or any(header[len(given) :]) or not header):
        raise InputError(f"has {width} columns when split at {separator!r}, but `schema` names {len(given)}")
    cells = [*given, *[""] * (width - len(given))] if given else header or list(map(str, range(width)))
    names = distinct(cells)
    return Layout(
        separator,
        names,
        header,
        lines_above=top[0][0] - 1 if at is None else found[at][0] + found[at][1][:-1].count("\n"),
        padded=separator != " " and found[at or 0][1].count(f"{separator} ") >= max(width - 1, 1),
        unnamed=[name for name, cell in zip(names, cells, strict=True) if not cell.strip()],
    )


def read_clean(
    file: InputFile, data: Path | bytes, layout: Layout, lines_above: int, first_bytes: bytes
) -> pl.DataFrame | None:
    """None if the file needs more care than Polars takes."""
    if layout.padded or b"\0" in first_bytes or (b"\r" in first_bytes and b"\n" not in first_bytes):
        return None
    try:
        frame = pl.read_csv(
            data,
            has_header=False,
            separator=layout.separator,
            skip_lines=lines_above,
            schema=dict.fromkeys(layout.names, pl.String),
            null_values=[""],
            raise_if_empty=False,
            glob=False,
        )
    except pl.exceptions.PolarsError:
        return None
    first, last = frame.to_series(0), frame.to_series(-1)
    if first.has_nulls():
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    repeats_header = bool(layout.header) and (first == layout.header[0]).any()
    # Polars pads a short row, which may be a note under the table or one piece of a broken row.
    may_be_short = last.has_nulls() and _lacks_separators(file, frame, layout.separator, lines_above)
    return None if repeats_header or may_be_short else frame


def read_with_care(file: InputFile, layout: Layout, lines_above: int, lines_before: int) -> Iterator[Record | Refusal]:
    with open_text(file) as text:
        lines = islice(bounded_lines(text, lines_before + 1), lines_above, None)
        yield from read_rows(file.origin, lines, layout.separator, layout.header, layout.names)


def _lacks_separators(file: InputFile, frame: pl.DataFrame, separator: str, lines_above: int) -> bool:
    within_cells = frame.select(pl.all().str.count_matches(separator, literal=True).cast(pl.Int64).sum()).row(0)
    with file.open() as stream:
        for _ in range(lines_above):
            stream.readline()
        found = sum(block.count(separator.encode()) for block in iter(lambda: stream.read(1 << 20), b""))
    return bool(found < frame.height * (frame.width - 1) + sum(within_cells))


def _is_blank(line: str) -> bool:
    return not line.strip(" \n" + SEPARATORS)


def _rows(top: list[Line], separator: str) -> list[tuple[int, str, list[str]]]:
    """Each with its first line and its text. One that is broken counts as a single cell."""
    rows = (row for row in split_rows(iter(top), separator) if not _is_blank(row[1]))
    return [(number, raw, [raw] if isinstance(cells, str) else cells) for number, raw, cells in rows]


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _fit(found: list[tuple[int, str, list[str]]]) -> tuple[int, int]:
    rows = [cells for _, _, cells in found]
    width, agreeing = _usual_width(rows)
    # Under a header of one cell, a comma in a few rows is only a comma.
    return (agreeing, width) if len(rows[0]) > 1 or 2 * agreeing >= len(rows) else (0, 0)


def _header_row(rows: list[list[str]], source: FileSource) -> int | None:
    """The first row that has the names expected; with none expected, the first that isn't a title."""
    expected = {field_name(name) for name in source.given_names or source.kept}
    naming = (at for at, row in enumerate(rows) if expected and expected <= set(map(field_name, row)))
    if (found := next(naming, None)) is not None or source.given_names:
        return found
    _, agreeing = _usual_width(rows)
    if 2 * agreeing < len(rows) and len(rows[0]) == 1:
        return 0
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    at = next((at for at, count in enumerate(filled) if count > 1 or (count and max(filled) == 1)), 0)
    below = rows[at + 1] if at + 1 < len(rows) else []
    names_below = all(cell.strip()[:1].isalpha() for cell in below) and len(below) == len(rows[at])
    if names_below and not all(map(str.strip, rows[at][1:])):
        raise InputError(f"may have its header in either of two rows; set `header` to {at} or {at + 1}")
    return at
