"""Messages as a frame, and a frame as messages."""

from typing import Any

import polars as pl

from tldr_assets.settings.endpoints import KafkaDestination
from tldr_assets.sources.dead_letters import DeadLetter
from tldr_assets.sources.readers.messages import read_message
from tldr_assets.sources.records import Record
from tldr_assets.stores.flat import for_csv, for_json
from tldr_assets.workflows.failures import WorkflowError
from tldr_assets.workflows.file_input import Batch, from_objects

RAW = "Raw"


def to_frame(messages: list[Any], input_format: str) -> Batch:
    if input_format == "text":
        try:
            return Batch(pl.Series(RAW, [message.value().decode() for message in messages], pl.String).to_frame(), [])
        except (AttributeError, UnicodeError):
            pass  # some are null or not text
    rows, dead = [], []
    for message in messages:
        if isinstance(read := read_message(message, RAW if input_format == "text" else None), Record):
            rows.append(read.fields)
        else:
            dead.append(DeadLetter(read.origin, read.place, read.cause, message.value()))
    return Batch(from_objects(rows), dead)


def to_values(frame: pl.DataFrame, destination: KafkaDestination) -> list[str]:
    """Delimited cells are quoted as in CSV. A lone column needs no delimiter, so its text goes as it is."""
    if destination.output_format == "json":
        return for_json(frame.lazy()).select(pl.struct(pl.all()).struct.json_encode()).collect().to_series().to_list()
    cells = for_csv(frame.lazy(), inert=False).select(pl.all().cast(pl.String).fill_null(""))
    if frame.width > 1:
        cell, delimiter = pl.all(), destination.output_delimiter
        quoted = '"' + cell.str.replace_all('"', '""', literal=True) + '"'
        needs_quotes = cell.str.contains_any([*delimiter, '"', "\n", "\r"])
        cells = cells.select(pl.when(needs_quotes).then(quoted).otherwise(cell).name.keep())
        cells = cells.select(pl.concat_str(pl.all(), separator=delimiter))
    return cells.collect().to_series().to_list()


def to_keys(frame: pl.DataFrame, destination: KafkaDestination) -> list[str | None] | None:
    if not (name := destination.key_column):
        return None
    if name not in frame.columns:
        raise WorkflowError(f"The destination's key_column is {name}, which the workflow didn't give")
    return frame[name].cast(pl.String).to_list()
