"""`dask_fs`: input cut into pieces that Dask reads and transforms a few at a time."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from tldr_assets.errors import SettingsError
from tldr_assets.extras import extra
from tldr_assets.settings.endpoints import FileSource
from tldr_assets.sources.dead_letters import DeadLetter
from tldr_assets.workflows.file_input import Batch, Piece, agreed_types, naming, read_piece, types_of
from tldr_assets.workflows.frames import apply, call

with extra("dask", "A dask_fs source"):
    import dask
    import dask.utils
    import pyarrow.orc
    import pyarrow.parquet

if TYPE_CHECKING:
    from tldr_assets.workflows.workflow import Workflow

T = TypeVar("T")
Types = Mapping[str, pl.DataType]

# A piece's bytes, its frame, the workflow's copies and the encoded output are in memory together.
_COPIES = 32
_MAX_WORKERS = 8


def transformed(workflow: "Workflow", files: list[Piece], source: FileSource) -> Iterator[tuple[int, Batch]]:
    """For each piece in order, the number of rows read and what the workflow made of them."""
    if source.nrows is not None:
        raise SettingsError("source: nrows is for `fs`; `dask_fs` reads everything")
    try:
        limit = dask.utils.parse_bytes(source.memory_limit)
    except ValueError:
        raise SettingsError(f"source: memory_limit should be like 512MB, not {source.memory_limit!r}") from None
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    pieces = [piece for file in files for piece in _cut(file, max(limit // (workers * _COPIES), 1))]
    # A first pass settles the types, since a column may hold its first text or fraction anywhere.
    surveys = list(_in_waves(partial(_survey, source=source), pieces, workers))
    types = agreed_types(schema for schema, _, _ in surveys)
    if str(workflow.frame_type).lower() == "dask":
        import dask.dataframe as frames

        whole = frames.from_map(
            partial(_as_pandas, source=source, types=types), pieces, meta=_pandas(pl.DataFrame(schema=types))
        )
        dead = [letter for _, _, letters in surveys for letter in letters]
        with dask.config.set(num_workers=workers):
            result = call(workflow, whole)
        yield sum(rows for _, rows, _ in surveys), Batch(result, dead)
    else:
        yield from _in_waves(partial(_transform, workflow=workflow, source=source, types=types), pieces, workers)


def _in_waves(work: Callable[[Piece], T], pieces: Sequence[Piece], size: int) -> Iterator[T]:
    for at in range(0, len(pieces), size):
        yield from dask.compute(*(dask.delayed(work)(piece) for piece in pieces[at : at + size]), scheduler="threads")


def _survey(piece: Piece, source: FileSource) -> tuple[pl.Schema, int, list[DeadLetter]]:
    frame, dead = read_piece(piece, source)
    return types_of(frame), frame.height, dead


def _read(piece: Piece, source: FileSource, types: Types) -> Batch:
    frame, dead = read_piece(piece, source, types)
    return Batch(pl.concat([pl.DataFrame(schema=dict(types)), frame], how="diagonal"), dead)


def _transform(piece: Piece, workflow: "Workflow", source: FileSource, types: Types) -> tuple[int, Batch]:
    frame, dead = _read(piece, source, types)
    return frame.height, Batch(apply(workflow, frame), dead)


def _as_pandas(piece: Piece, source: FileSource, types: Types) -> Any:
    return _pandas(_read(piece, source, types).frame)


def _pandas(frame: pl.DataFrame) -> Any:
    return frame.to_pandas(use_pyarrow_extension_array=True)  # else a null would change a piece's types


def _cut(file: Piece, size: int) -> list[Piece]:
    with naming(file):
        if file.format == "parquet":
            about = pyarrow.parquet.read_metadata(file.path)
            unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
            # A dictionary can make a value far smaller on disk than its 16 bytes and more in memory.
            row_bytes = max(unpacked // max(about.num_rows, 1), 16 * about.num_columns, 1)
            edges = [*range(0, about.num_rows, max(size // row_bytes, 1)), about.num_rows]
        elif file.format == "orc":
            edges = list(range(pyarrow.orc.ORCFile(file.path).nstripes + 1))
        else:
            return list(_cut_text(file, size)) or [file]
    return [replace(file, span=span) for span in pairwise(edges)] or [file]


def _cut_text(file: Piece, size: int) -> Iterator[Piece]:
    """At line ends outside quotes. A gzipped file, UTF-16 or a JSON document can't be entered midway."""
    opening = file.first_bytes()
    is_document = file.format == "json" and not opening.lstrip().partition(b"\n")[0].rstrip().endswith(b"}")
    if file.packed or b"\0" in opening or is_document:
        return
    start = lines = 0
    with file.path.open("rb") as stream:
        while block := stream.read(size) + stream.readline():
            quotes, end, count = block.count(b'"'), stream.tell(), block.count(b"\n")
            while file.format == "csv" and quotes % 2 and stream.tell() < end + max(size, 1 << 20):
                if not (line := stream.readline()):
                    break
                quotes, count = quotes + line.count(b'"'), count + 1
            yield replace(file, span=(start, stream.tell()), lines_before=lines)
            start, lines = stream.tell(), lines + count
