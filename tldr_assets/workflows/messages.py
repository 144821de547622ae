"""Messages as a frame, and a frame as messages."""

from typing import Any

import orjson
import polars as pl

from tldr_assets.settings.endpoints import KafkaDestination
from tldr_assets.sources.dead_letters import DeadLetter, text_of
from tldr_assets.stores.flat import for_csv, for_json
from tldr_assets.workflows.failures import WorkflowError
from tldr_assets.workflows.file_input import Batch

RAW = "Raw"


def to_frame(messages: list[Any], input_format: str) -> Batch:
    from tldr_assets.kafka.consumer import place_of

    if input_format == "text":
        try:
            return Batch(pl.Series(RAW, [message.value().decode() for message in messages], pl.String).to_frame(), [])
        except (AttributeError, UnicodeError):
            pass  # some are null or not text
    rows, dead = [], []
    for message in messages:
        try:
            text = text_of(message.value())
            rows.append({RAW: text} if input_format == "text" else _json_object(text))
        except ValueError as error:
            dead.append(DeadLetter(f"kafka:{message.topic()}", place_of(message), str(error), message.value()))
    try:
        return Batch(pl.DataFrame(rows, infer_schema_length=None, strict=False), dead)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, TypeError, OverflowError):
        # A field is a list in one message and a number in another. As text, they fit one column.
        flat = [{name: _as_text(value) for name, value in row.items()} for row in rows]
        return Batch(pl.DataFrame(flat, infer_schema_length=None), dead)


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


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise ValueError(f"is not valid JSON: {error.msg}") from None
    if not isinstance(value, dict):
        raise ValueError("is not a JSON object")
    return value


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()
