"""A file, or a piece of one, as a frame."""

import glob
import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import polars as pl

from tldr_assets.errors import InputError
from tldr_assets.extras import extra
from tldr_assets.settings.endpoints import FileSource, format_of
from tldr_assets.sources.dead_letters import DeadLetter
from tldr_assets.sources.readers.json_text import read_json, read_json_lines
from tldr_assets.sources.records import InputFile, Record, Refusal, Shape, field_name, storable, unreadable_as
from tldr_assets.workflows.column_types import asked_types, column_named, with_types
from tldr_assets.workflows.delimited import Layout, find_layout, read_clean, read_with_care

_POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
_FIRST_BYTES = 1 << 16
_DECIMAL_COMMA = r"^-?\d+,(\d{1,2}|\d{4,})$"  # three digits after it could be thousands


class Batch(NamedTuple):
    frame: pl.DataFrame
    dead: list[DeadLetter]


@dataclass(frozen=True)
class Piece:
    """A whole file, or its span of bytes (text), rows (Parquet) or stripes (ORC)."""

    path: Path
    format: str
    span: tuple[int, int] | None = None
    lines_before: int = 0

    @property
    def packed(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    def whole_file(self) -> InputFile:
        opener = gzip.open if self.packed else open
        return InputFile(str(self.path), lambda: cast(IO[bytes], opener(self.path, "rb")))

    def first_bytes(self) -> bytes:
        with self.whole_file().open() as stream:
            return stream.read(_FIRST_BYTES)


def list_files(source: FileSource, home: Path) -> list[Piece]:
    """`input_path` is a file, a folder or a pattern."""
    path = home / Path(source.input_path).expanduser()
    if path.is_file():
        paths = [path]
    else:
        pattern = f"{glob.escape(str(path))}/*" if path.is_dir() else str(Path(source.input_path).expanduser())
        found = (home / name for name in glob.glob(pattern, root_dir=home, recursive=True))  # noqa: PTH207
        paths = sorted(each for each in found if each.is_file() and not (path.is_dir() and each.name[0] == "_"))
    if not paths:
        raise InputError(f"There is no file at {path}")
    if not source.input_format and (unknown := [each for each in paths if not format_of(each.name)]):
        raise InputError(f"{unknown[0]} is of no known kind; set input_format to csv, json, parquet or orc")
    return [Piece(each, source.input_format or format_of(each.name) or "") for each in paths]


def read_piece(piece: Piece, source: FileSource, settled: Mapping[str, pl.DataType] | None = None) -> Batch:
    """`settled` has the types that the input's pieces agree on."""
    with naming(piece):
        comma = source.decimal == ","
        if piece.format == "csv":
            (frame, dead), layout = _read_csv(piece, source)
            if layout and layout.separator == ";" and not source.decimal:
                comma = any(column.str.contains(_DECIMAL_COMMA).any() for column in frame)
        else:
            frame, dead = _read_json(piece, source) if piece.format == "json" else Batch(_read_columnar(piece), [])
            frame = _renamed(frame, source.given_names)
        if not frame.width:
            return Batch(frame, dead)
        if source.na_values:
            frame = frame.with_columns(pl.col(pl.String).replace(list(source.na_values), None))
        asked = asked_types(source, frame.columns)
        if source.kept:
            spelt = {name: column_named(name, frame.columns) for name in source.kept}
            frame = pl.DataFrame([frame[column].alias(name) for name, column in spelt.items()])
            asked = {name: asked[column] for name, column in spelt.items() if column in asked}
        asked = {**(settled or {}), **asked}
        return Batch(with_types(frame, asked, guess=piece.format == "csv", comma=comma), dead)


def read_together(pieces: list[Piece], source: FileSource) -> Batch:
    batches = [read_piece(piece, source) for piece in pieces]
    settled = agreed_types(types_of(batch.frame) for batch in batches)
    for at, batch in enumerate(batches):
        if any(settled[name] != dtype for name, dtype in batch.frame.schema.items()):
            batches[at] = read_piece(pieces[at], source, settled)
    frame = pl.concat([batch.frame for batch in batches if batch.frame.width] or [pl.DataFrame()], how="diagonal")
    return Batch(frame[: source.nrows], [letter for batch in batches for letter in batch.dead])


def types_of(frame: pl.DataFrame) -> pl.Schema:
    """A column of text without a value says nothing of its type."""
    blank = [column.name for column in frame if column.dtype == pl.String and column.null_count() == len(column)]
    return pl.Schema(frame.schema | dict.fromkeys(blank, pl.Null()))


def agreed_types(schemas: Iterable[pl.Schema]) -> dict[str, pl.DataType]:
    try:
        common = pl.concat([pl.DataFrame(schema=schema) for schema in schemas], how="diagonal_relaxed").schema
    except pl.exceptions.PolarsError as error:
        raise InputError(f"The input files disagree on a column's type: {error}") from None
    return {name: pl.String() if dtype == pl.Null else dtype for name, dtype in common.items()}


@contextmanager
def naming(piece: Piece) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{piece.path} {error}") from None
    except (OSError, EOFError, ValueError, zlib.error, *_POLARS_ERRORS) as error:
        raise InputError(f"{piece.path} {unreadable_as(piece.format, error)}") from None


def _frame_of(records: Iterable[Record | Refusal], names: list[str] | None = None) -> Batch:
    rows, dead = [], []
    for each in records:
        if isinstance(each, Record):
            rows.append(each.fields)
        else:
            dead.append(DeadLetter(each.origin, each.place, each.cause, each.raw.encode()))
    if dead and not rows:
        raise InputError(f"has no row that can be read; {dead[0].place} {dead[0].cause}")
    if names:
        return Batch(pl.DataFrame(rows, dict.fromkeys(names, pl.String)).select(pl.all().replace("", None)), dead)
    return Batch(from_objects(rows), dead)


def from_objects(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """By way of JSON, since from dictionaries Polars makes a null of any value that doesn't fit its column."""

    def read(objects: list[dict[str, Any]]) -> pl.DataFrame:
        return pl.read_json(_as_text(objects).encode(), infer_schema_length=None)

    def column(name: str) -> pl.Series:
        values = [row.get(name) for row in rows]
        with suppress(*_POLARS_ERRORS):
            return read([{"value": value} for value in values])["value"].alias(storable(name))
        # It is a list in one row and a number in another. As text, they fit one column.
        return pl.Series(storable(name), [None if value is None else _as_text(value) for value in values])

    with suppress(*_POLARS_ERRORS):
        return read(rows)
    return pl.DataFrame([column(name) for name in dict.fromkeys(name for row in rows for name in row)])


def _as_text(value: Any) -> str:
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _text_of(piece: Piece) -> tuple[InputFile, Path | bytes]:
    if not piece.span:
        return piece.whole_file(), piece.path
    with piece.path.open("rb") as stream:
        stream.seek(piece.span[0])
        data = stream.read(piece.span[1] - piece.span[0])
    return InputFile(str(piece.path), lambda: io.BytesIO(data)), data


def _read_csv(piece: Piece, source: FileSource) -> tuple[Batch, Layout | None]:
    if not (layout := find_layout(piece.whole_file(), source)):
        return Batch(pl.DataFrame(), []), None
    file, data = _text_of(piece)
    above = max(layout.lines_above - piece.lines_before, 0)
    if (clean := read_clean(file, data, layout, above, piece.first_bytes())) is not None:
        frame, dead = Batch(clean, [])
    else:
        frame, dead = _frame_of(read_with_care(file, layout, above, piece.lines_before), layout.names)
    return Batch(frame.drop(name for name in layout.unnamed if frame[name].is_null().all()), dead), layout


def _read_json(piece: Piece, source: FileSource) -> Batch:
    """A document or lines, as the file's first character shows."""
    file, data = _text_of(piece)
    expected = frozenset(map(field_name, source.kept))
    is_list = piece.first_bytes().lstrip().startswith(b"[")
    with suppress(*_POLARS_ERRORS):
        frame = (pl.read_json if is_list else pl.read_ndjson)(data, infer_schema_length=None)
        if expected <= set(map(field_name, frame.columns)):
            return Batch(frame, [])
    is_document = piece.path.name.lower().removesuffix(".gz").endswith(".json") and not (piece.span or source.lines)
    shape = Shape(expected, expected)
    return _frame_of(read_json(file, shape) if is_document else read_json_lines(file, shape, piece.lines_before + 1))


def _read_columnar(piece: Piece) -> pl.DataFrame:
    if piece.format == "parquet":
        rows = pl.scan_parquet(piece.path, glob=False)
        return (rows.slice(piece.span[0], piece.span[1] - piece.span[0]) if piece.span else rows).collect()
    with extra("orc", "Reading ORC"):
        import pyarrow.orc

    table = pyarrow.orc.ORCFile(piece.path)
    return pl.concat(map(pl.DataFrame, map(table.read_stripe, range(*piece.span)) if piece.span else [table.read()]))


def _renamed(frame: pl.DataFrame, names: tuple[str, ...]) -> pl.DataFrame:
    """These formats have names of their own, which `schema` picks from or else replaces."""
    if not names or not frame.width or set(names) <= set(frame.columns):
        return frame.select(names) if names and frame.width else frame
    if len(names) != frame.width:
        raise InputError(f"has {frame.width} columns, but `schema` names {len(names)}")
    return frame.rename(dict(zip(frame.columns, names, strict=True)))
