"""Frames and documents as bytes, stamped with the version of their format."""

import io
from collections.abc import Sequence
from typing import Any

import orjson
import polars as pl

from tldr_assets.errors import StoreError
from tldr_assets.stores.files import Files

FORMAT_VERSION = 1
_VERSION_KEY = "tldr_assets_format"


def write_frame(files: Files, name: str, frame: pl.DataFrame, *, durable: bool = False) -> None:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression="lz4", statistics=False, metadata={_VERSION_KEY: str(FORMAT_VERSION)})
    files.write(name, buffer.getvalue(), durable=durable)


def read_frame(files: Files, name: str, columns: Sequence[str] | None = None) -> pl.DataFrame | None:
    if (data := files.read(name)) is None:
        return None
    try:
        check_version(files.location(name), int(pl.read_parquet_metadata(io.BytesIO(data)).get(_VERSION_KEY, 0)))
        if not columns:
            return pl.read_parquet(data)
        stored = pl.read_parquet_schema(data)  # an earlier release may not have written every column
        return pl.read_parquet(data, columns=[column for column in columns if column in stored] or None)
    except pl.exceptions.PolarsError as error:
        raise StoreError(f"{files.location(name)} is damaged: {error}") from error


def write_document(files: Files, name: str, document: dict[str, Any]) -> None:
    """Documents hold state that can't be rebuilt, so they are always written durably."""
    files.write(name, orjson.dumps({_VERSION_KEY: FORMAT_VERSION} | document), durable=True)


def read_document(files: Files, name: str) -> dict[str, Any] | None:
    if (data := files.read(name)) is None:
        return None
    try:
        document: dict[str, Any] = orjson.loads(data)
    except orjson.JSONDecodeError as error:
        raise StoreError(f"{files.location(name)} is damaged: {error}") from error
    check_version(files.location(name), document.pop(_VERSION_KEY, 0))
    return document


def check_version(location: str, version: int) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(f"{location} was written by a newer tldr-assets (format {version}); upgrade")
