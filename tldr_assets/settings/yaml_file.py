"""Reading a YAML file so that every fault is named with its line."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tldr_assets.errors import SettingsError
from tldr_assets.settings.section import plain_key
from tldr_assets.settings.typed import Quoted

Model = TypeVar("Model", bound=BaseModel)
Place = tuple[str | int, ...]

_NULLS = {"", "~", "null", "Null", "NULL"}
_MAX_REPEATED = 100_000
_USUAL_SLIPS = {
    b"\t": "indent with spaces, not tabs",
    "\N{NO-BREAK SPACE}".encode(): "a no-break space stands where a plain one should",
    b"```": "remove the Markdown fence",
}


def describe(fault: ErrorDetails, at: Place) -> tuple[Place, str]:
    """Where one of pydantic's faults lies, and a sentence about it."""
    place = (*at, *fault["loc"])
    if fault["type"] == "key":
        place = (*place, fault["ctx"]["key"])
    causes = {"missing": "is missing", "model_type": "should be keys with values", "tuple_type": "should be a list"}
    cause = causes.get(fault["type"]) or fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    key = next((part for part in reversed(place) if isinstance(part, str)), "the file")
    return place, f"{key} {cause[0].lower()}{cause[1:]}"


class YamlFile:
    """A file's values, or none if it doesn't exist.

    Every scalar is text until it is validated: YAML's own typing would read the word `NO` as false and `007` as 7.
    """

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._lines: dict[Place, int] = {}
        data = path.read_bytes() if path.exists() else b""
        self._values_left = len(data) + _MAX_REPEATED
        try:
            root = yaml.compose(data, yaml.CBaseLoader)
            self.values: Any = (self._read(root, ()) if root else None) or {}
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            line = mark.line if mark else 0
            nearby = b"\n".join(data.splitlines()[max(line - 1, 0) : line + 1])
            cause = next((hint for sign, hint in _USUAL_SLIPS.items() if sign in nearby), error.problem)
            if cause and cause.startswith("mapping values are not allowed"):
                cause = "check the indentation, and put quotes around text that has a colon"
            raise SettingsError(f"{self.name}, line {line + 1}: not valid YAML: {cause}") from None
        except yaml.YAMLError:
            raise SettingsError(f"{self.name}: not readable as text; save it as UTF-8") from None
        except RecursionError:
            raise SettingsError(f"{self.name}: nested too deeply, or refers to itself") from None

    def parse(
        self, model: type[Model], values: Any, at: Place = (), elsewhere: Mapping[Place, str] | None = None
    ) -> Model:
        """Validate the values that stand `at` a place in the file. `elsewhere` names those that came from outside."""
        try:
            return model.model_validate(values)
        except ValidationError as error:
            faults = (describe(fault, at) for fault in error.errors())
            lines = (f"{self._origin(place, elsewhere or {})}: {cause}" for place, cause in faults)
            raise SettingsError("\n".join(lines)) from None

    def locate(self, place: Place) -> str:
        """The file and line of a value, or of the nearest thing around it."""
        place = tuple(plain_key(part) if isinstance(part, str) else part for part in place)
        while place and place not in self._lines:
            place = place[:-1]
        return f"{self.name}, line {self._lines.get(place, 1)}"

    def _origin(self, place: Place, elsewhere: Mapping[Place, str]) -> str:
        around = (name for given, name in elsewhere.items() if place[: len(given)] == given)
        within = [name for given, name in elsewhere.items() if given[: len(place)] == place]
        return next(around, None) or " and ".join([self.locate(place), *within])

    def has(self, place: Place) -> bool:
        """Whether the key is written, even if as a null."""
        return place in self._lines

    def _read(self, node: yaml.Node, place: Place) -> Any:
        self._values_left -= 1
        if self._values_left < 0:
            raise SettingsError(f"{self.name}: its aliases (*name) stand for over {_MAX_REPEATED:,} values")
        self._lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            items = (self._read(item, (*place, index)) for index, item in enumerate(node.value))
            return [item for item in items if item is not None]
        if isinstance(node, yaml.MappingNode):
            return self._read_mapping(node, place)
        quoted = isinstance(node, yaml.ScalarNode) and node.style
        return Quoted(node.value) if quoted else None if node.value in _NULLS else node.value

    def _read_mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, line = str(key_node.value), key_node.start_mark.line + 1
            if key in own:
                raise SettingsError(f"{self.name}, line {line}: {key} is given twice")
            self._lines[*place, plain_key(key)] = line
            value = self._read(value_node, (*place, plain_key(key)))
            if key == "<<" and isinstance(value, dict):
                merged = value
            else:
                own[key] = value
        return {key: value for key, value in (merged | own).items() if value is not None}
