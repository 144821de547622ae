"""A workflow's source and destination: as given, else from the user's workflow.yaml, else from the system's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from tldr_assets.errors import SettingsError
from tldr_assets.settings.endpoints import type_of
from tldr_assets.settings.section import Section, plain_key
from tldr_assets.settings.typed import typed
from tldr_assets.settings.yaml_file import Place, YamlFile, describe

Endpoint = TypeVar("Endpoint", bound=Section)

SYSTEM_FOLDER = Path("/etc/clx")
_ENDS = ("source", "destination")
_MISTYPED = 0.8


@dataclass(frozen=True)
class Given:
    """A source or a destination as it was written, and where."""

    end: str
    values: Any
    file: YamlFile | None = None
    at: Place = ()

    def parse(self, kinds: Mapping[str, type[Endpoint]]) -> Endpoint:
        kind = type_of(self.values)
        if kind not in kinds:
            where = f"{self.file.locate((*self.at, self.end, 'type'))}: " if self.file else ""
            nearest = get_close_matches(kind, kinds, n=1, cutoff=0.7)
            hint = f"; did you mean {nearest[0]}?" if nearest else ""
            raise SettingsError(f"{where}The {self.end} needs a `type`, one of {', '.join(kinds)}{hint}")
        if self.file:
            return self.file.parse(kinds[kind], self.values, (*self.at, self.end))
        try:
            return kinds[kind].model_validate(self.values)
        except ValidationError as error:
            causes = (describe(fault, (self.end,))[1].removeprefix(f"{self.end} ") for fault in error.errors())
            raise SettingsError("\n".join(f"{self.end}: {cause}" for cause in causes)) from None


@dataclass
class Configuration:
    ends: dict[str, Given] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    code: str | None = None
    found: bool = False


def user_folder() -> Path:
    return Path.home() / ".config" / "clx"


def files_of(name: str) -> list[Path]:
    """Each overrides the one before."""
    return [folder / name / "workflow.yaml" for folder in (SYSTEM_FOLDER, user_folder())]


def read_configuration(name: str) -> Configuration:
    merged = Configuration()
    for path in filter(Path.is_file, files_of(name)):
        file, merged.found = YamlFile(path), True
        file.name = str(path)
        if not isinstance(file.values, dict):
            raise SettingsError(f"{path} should be keys with values, such as `source:` and `destination:`")
        for key, value in file.values.items():
            if (end := plain_key(key)) in _ENDS:
                merged.ends[end] = given_in(file, end, value)
            elif isinstance(value, dict) and (nearest := get_close_matches(end, _ENDS, n=1, cutoff=_MISTYPED)):
                raise SettingsError(f"{file.locate((key,))}: {key} is not a known key; did you mean {nearest[0]}?")
            elif end == "code":
                merged.code = str(path.parent / Path(value).expanduser()) if ".py" in value else value
            elif end != "name":
                merged.attributes[key] = typed(value)
    return merged


def given_in(file: YamlFile, end: str, values: Any, at: Place = ()) -> Given:
    """Elsewhere a null stands for the default, but `header: null` says that there is no header."""
    if file.has((*at, end, "header")) and "header" not in map(plain_key, values):
        values = values | {"header": "none"}
    return Given(end, values, file, at)
