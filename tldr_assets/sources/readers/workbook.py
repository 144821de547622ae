"""Excel workbooks: every sheet that has a header, a row at a time."""

import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from tldr_assets.errors import InputError
from tldr_assets.sources.readers.header import HEADER_WITHIN_ROWS, distinct, expected_names, no_header
from tldr_assets.sources.records import InputFile, Record, Refusal, Shape, unreadable_as

# Sheets stream, but the texts that their cells refer to are held whole.
_MAX_HELD_BYTES = 200_000_000


def read_workbook(file: InputFile, shape: Shape) -> Iterator[Record | Refusal]:
    with file.open() as stream:
        try:
            yield from _records(stream, shape)
        except InputError:
            raise
        except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl, whose errors share no base
            raise unreadable_as("an Excel workbook without a password", error) from error


def _records(stream: IO[bytes], shape: Shape) -> Iterator[Record]:
    import openpyxl

    held = (part for part in zipfile.ZipFile(stream).infolist() if not part.filename.startswith("xl/worksheets/"))
    if sum(part.file_size for part in held if part.filename.endswith(".xml")) > _MAX_HELD_BYTES:
        raise InputError("is over the limit of 200 MB of text for a workbook; save it as CSV")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and other parts that aren't read
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    has_cells = has_header = False
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = ((number, row) for number, row in enumerate(sheet.iter_rows(values_only=True), 1) if any(row))
        top = list(islice(rows, HEADER_WITHIN_ROWS))
        scores = [expected_names(_as_names(row), shape) for _, row in top]
        has_cells |= bool(top)
        if not any(scores):
            continue
        has_header, at = True, scores.index(max(scores))
        header = top[at][1]
        for number, row in chain(top[at + 1 :], rows):
            if row != header:
                names = distinct(_as_names(header) + [""] * (len(row) - len(header)))
                yield Record(f"sheet {sheet.title}, row {number}", dict(zip(names, row, strict=False)))
    if has_cells and not has_header:
        raise no_header(shape)


def _as_names(row: tuple[Any, ...]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in row]
