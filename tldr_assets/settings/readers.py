"""readers.yaml: who gets a report, and what they want to know."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import time
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

from pydantic import AfterValidator, field_validator, model_validator

from tldr_assets.errors import SettingsError
from tldr_assets.settings.clock import EVERY_DAY, Hour, Weekdays, Zone
from tldr_assets.settings.section import Many, Section, Text, plain_key
from tldr_assets.settings.yaml_file import YamlFile

# Pasted words often hold no-break spaces, which look like plain ones and match nothing.
Words = Annotated[Text, AfterValidator(lambda text: text.replace("\N{NO-BREAK SPACE}", " "))]


class Request(Section):
    title: Words
    text: Words
    require: Many[Words] = ()
    exclude: Many[Words] = ()

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        """A title alone, a text alone or a bare line is a whole request."""
        if isinstance(given, str):
            given = {"text": given}
        if isinstance(given, dict):
            values = {plain_key(key): value for key, value in given.items()}
            if "title" not in values and isinstance(text := values.get("text"), str):
                return given | {"title": text if len(text) <= 60 else shorten(text, 60, placeholder="…")}
            if "text" not in values and "title" in values:
                return given | {"text": values["title"]}
        return given


class Reader(Section):
    name: Text
    email: Text | None = None
    webhook: Text | None = None
    days: Weekdays = EVERY_DAY
    hour: Hour = time(7)
    zone: Zone | None = None
    approval: bool = False
    requests: Many[Request] = ()

    @field_validator("webhook")
    @classmethod
    def _no_secret(cls, name: str | None) -> str | None:
        if name and "/" in name:
            raise ValueError(
                "should be a name; its URL is a secret, and goes under `delivery`, `webhooks` in tldr.yaml"
            )
        return name

    @field_validator("requests")
    @classmethod
    def _distinct_titles(cls, requests: tuple[Request, ...]) -> tuple[Request, ...]:
        for title, count in Counter(request.title for request in requests).items():
            if count > 1:
                raise ValueError(f"has the title {title!r} twice")
        return requests


class _ReadersFile(Section):
    readers: Many[Any] = ()


@dataclass
class Roster:
    """The readers that could be read, and what is wrong with the others."""

    readers: list[Reader] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    faulty_names: set[str] = field(default_factory=set)


def read_readers(path: Path) -> Roster:
    """One reader's mistake doesn't cost the others their reports."""
    file, roster = YamlFile(path), Roster()
    taken = set()
    for index, values in enumerate(file.parse(_ReadersFile, file.values).readers):
        try:
            reader = file.parse(Reader, values, at=("readers", index))
        except SettingsError as error:
            roster.faults.append(str(error))
            pairs = values.items() if isinstance(values, dict) else ()
            roster.faulty_names.update(str(value).strip() for key, value in pairs if plain_key(key) == "name")
            continue
        if reader.name.casefold() in taken:
            roster.faults.append(f"{file.locate(('readers', index))}: there is already a reader named {reader.name}")
        else:
            taken.add(reader.name.casefold())
            roster.readers.append(reader)
    if roster.faults and not roster.readers:
        raise SettingsError("\n".join(roster.faults))
    return roster
