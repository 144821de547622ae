"""OpenTLDR's four reference CSVs. The header says which one a file is, or else the file's name does."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tldr_assets.errors import InputError
from tldr_assets.sources.readers.delimited import read_delimited, read_header
from tldr_assets.sources.records import InputFile, Record, Refusal, Shape, field_name

# By a part of the file's usual name.
_LAYOUTS = {
    "relation": ("from", "to", "type", "text"),
    "entit": ("type", "text", "meta"),
    "keyword": ("keyword", "concept", "description"),
    "concept": ("from", "to", "description"),
}
_QUALIFIERS = "entity", "relationship", "concept"
_COLUMNS = frozenset(name for columns in _LAYOUTS.values() for name in columns)
_NAMES = _COLUMNS | {spelt for name in _COLUMNS for word in _QUALIFIERS for spelt in (word + name, name + word)}
_NAMED, _FIRST_LINE = Shape(_NAMES, _NAMES), Shape(frozenset(), frozenset())
_ARTICLES = re.compile("title|headline|date|url|link")


def read_reference_table(file: InputFile) -> Iterator[Record | Refusal] | None:
    """ReferenceNode and ReferenceEdge records, or None if the file is some other table."""
    for shape in (_NAMED, _FIRST_LINE):
        with suppress(InputError):
            header = read_header(file, shape)
            names = {_column(cell): cell for cell in header if not re.fullmatch(r"column \d+", cell)}
            for word, columns in _LAYOUTS.items():
                named_so = word in file.origin.rpartition("/")[2].casefold() and not any(map(_ARTICLES.search, names))
                if names.keys() == set(columns) or (named_so and names.keys() > set(columns)):
                    return _records(file, shape, word, [names[name] for name in columns])
                if shape is _FIRST_LINE and named_so and 0 <= len(columns) - len(names) <= 1:
                    return _records(file, shape, word, header)
    return None


def _column(cell: str) -> str:
    name = field_name(cell).replace("metadata", "meta")
    return re.sub("|".join(_QUALIFIERS), "", name) or name


def _records(file: InputFile, shape: Shape, layout: str, header: list[str]) -> Iterator[Record | Refusal]:
    for record in read_delimited(file, shape):
        if isinstance(record, Refusal):
            yield record
        else:
            cells = [record.fields.get(name, "").strip() for name in [*header, "", "", ""]]
            yield from (Record(record.place, fields) for fields in _meaning(layout, *cells[:4]))


def _meaning(layout: str, first: str, second: str, third: str, fourth: str) -> list[dict[str, Any]]:
    node, edge = {"class": "ReferenceNode"}, {"class": "ReferenceEdge"}
    if layout == "entit":
        return [node | {"type": first, "text": second}]
    if layout == "relation":
        return [edge | {"from": {"text": first}, "to": {"text": second}, "type": third, "text": fourth}]
    start, end = {"type": layout.upper(), "text": first}, {"type": "CONCEPT", "text": second}
    link = {"from": start, "to": end, "type": f"{layout.title()}ToConcept", "text": third}
    return [node | start, node | end, {**edge, **link}]
