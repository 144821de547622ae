"""Kafka's messages, each a JSON object or a text."""

from typing import Any

from tldr_assets.sources.dead_letters import text_of
from tldr_assets.sources.readers.json_text import read_object
from tldr_assets.sources.records import Record, Refusal


def place_of(message: Any) -> str:
    return f"partition {message.partition()}, offset {message.offset()}"


def read_message(message: Any, text_as: str | None = None) -> Record | Refusal:
    """With `text_as`, the whole text is that one field."""
    origin, place = f"kafka:{message.topic()}", place_of(message)
    try:
        text = text_of(message.value())
    except ValueError as error:
        return Refusal(origin, place, str(error))
    return Record(place, {text_as: text}) if text_as else read_object(origin, place, text.lstrip("\ufeff"))
