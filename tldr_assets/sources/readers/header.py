"""Telling a table's header from the titles and notes above it."""

from collections.abc import Iterable

from tldr_assets.errors import InputError
from tldr_assets.sources.records import Shape, field_name

HEADER_WITHIN_ROWS = 50


def expected_names(cells: Iterable[str], shape: Shape) -> int:
    """How many of the cells are names that the caller expects; 0 if the row can't be the header."""
    names = {field_name(cell) for cell in cells if len(cell) < 100}
    return len(names & shape.known) if names & shape.needed else 0


def no_header(shape: Shape) -> InputError:
    return InputError(
        f"has no header row {shape.hint or 'with a column named one of: ' + ', '.join(sorted(shape.needed))}"
    )


def distinct(header: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip()
        names[name if name and name not in names else f"{name or 'column'} {number}"] = None
    return list(names)
