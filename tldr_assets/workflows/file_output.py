"""Frames into one file, which appears whole or not at all."""

import gzip
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

import polars as pl

from tldr_assets.errors import StoreError
from tldr_assets.extras import extra
from tldr_assets.settings.endpoints import FileDestination, format_of
from tldr_assets.stores.files import replacing
from tldr_assets.stores.flat import for_csv, for_json
from tldr_assets.workflows.failures import WorkflowError


def output_format(destination: FileDestination) -> str:
    return destination.output_format or format_of(destination.output_path) or ""


def replace_file(path: Path, frames: Iterable[pl.DataFrame], destination: FileDestination) -> None:
    with writing(path), replacing(path) as draft:
        write_draft(draft, frames, destination)


def write_draft(path: Path, frames: Iterable[pl.DataFrame], destination: FileDestination) -> None:
    """Durably. Only one frame is held at a time."""
    kind = output_format(destination)
    with path.open("wb") as file:
        if kind in ("parquet", "orc"):
            _write_columnar(file, _alike(frames, destination), kind, destination.compression)
        elif destination.output_path.lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
                _write_text(cast(IO[bytes], packed), _alike(frames, destination), kind, destination)
        else:
            _write_text(file, _alike(frames, destination), kind, destination)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        raise StoreError(f"Can't write {path}: {getattr(error, 'strerror', None) or error}") from error


def _alike(frames: Iterable[pl.DataFrame], destination: FileDestination) -> Iterator[pl.DataFrame]:
    """At least one frame, and all with the columns of the first that has rows."""
    schema, empty = None, pl.DataFrame()
    for frame in frames:
        if frame.width and destination.columns:
            if lacking := [name for name in destination.columns if name not in frame.columns]:
                raise WorkflowError(f"The destination's `columns` has {lacking[0]}, which the workflow didn't give")
            frame = frame.select(destination.columns)
        if frame.is_empty():
            empty = frame
            continue
        frame = frame.cast({pl.Null: pl.String})
        schema = schema or frame.schema
        if frame.schema != schema:
            frame = _fitted(frame, schema)
        yield frame
    if not schema:
        yield empty


def _fitted(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """pandas gives floats for whole numbers in any batch that has a null among them."""
    if set(frame.columns) == set(schema):
        frame = frame.select(schema.names())
        fitted = frame.cast(schema, strict=False)
        if fitted.cast(frame.schema, strict=False).equals(frame):
            return fitted
    raise WorkflowError(f"The workflow gave the columns {dict(schema)} at first, and later {dict(frame.schema)}")


def _write_text(file: IO[bytes], frames: Iterator[pl.DataFrame], kind: str, destination: FileDestination) -> None:
    by_name = "\t" if destination.output_path.lower().removesuffix(".gz").endswith(".tsv") else ","
    separator = destination.delimiter or destination.sep or by_name
    is_list = kind == "json" and not destination.lines
    file.write(b"[" * is_list)
    for at, frame in enumerate(frames):
        if kind == "csv":
            flat = for_csv(frame.lazy(), inert=destination.escape_formulas).collect()
            text = flat.write_csv(separator=separator, include_header=destination.header and not at)
        else:
            flat = for_json(frame.lazy()).collect()
            text = "," * bool(at) + flat.write_json()[1:-1] if is_list else flat.write_ndjson()
        file.write(text.encode())
    file.write(b"]\n" * is_list)


def _write_columnar(file: IO[bytes], frames: Iterator[pl.DataFrame], kind: str, compression: Any) -> None:
    ahead = [frame for frame in (next(frames), next(frames, None)) if frame is not None]
    if kind == "parquet" and len(ahead) == 1:
        ahead[0].write_parquet(file, compression="uncompressed" if compression == "none" else compression)
        return
    with extra("orc", "Writing ORC"):
        import pyarrow.orc
        import pyarrow.parquet

    held = (ahead.pop(0) for _ in range(len(ahead)))
    tables = (_as_arrow(frame, kind) for frame in chain(held, frames))
    try:
        table = next(tables)
        if kind == "parquet":
            writer = pyarrow.parquet.ParquetWriter(file, table.schema, compression=compression)
        else:
            codec = {"none": "uncompressed", "gzip": "zlib"}.get(compression, compression)
            writer = pyarrow.orc.ORCWriter(file, compression=codec)
        with writer:
            while table is not None:
                writer.write(table)
                table = next(tables, None)
    except pyarrow.ArrowException as error:
        raise WorkflowError(f"The workflow's rows can't be written as {kind}: {error}") from None


def _as_arrow(frame: pl.DataFrame, kind: str) -> Any:
    if kind == "orc":  # which has neither unsigned numbers nor dictionaries
        frame = frame.cast(
            {pl.selectors.unsigned_integer(): pl.Int64, pl.selectors.categorical() | pl.selectors.enum(): pl.String}
        )
    return frame.to_arrow(compat_level=pl.CompatLevel.oldest())
