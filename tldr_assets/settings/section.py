"""The base of everything that users write in YAML."""

from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

T = TypeVar("T")

Text = Annotated[str, Field(min_length=1)]
# People write `require: oil` as readily as `require: [oil]`.
Many = Annotated[tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str | dict) else value)]


def plain_key(key: str) -> str:
    """A key as we spell it, however it was typed: `Look-back days` is `look_back_days`."""
    return "_".join(key.casefold().replace("-", " ").split())


class Section(BaseModel):
    """Keys are matched whatever their case, and an unknown one is an error that suggests the nearest."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, hide_input_in_errors=True, defer_build=True)
    # The key that a bare text stands for, where one may be written in place of the whole section.
    BARE: ClassVar[str | None] = None

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {cls.BARE: given} if cls.BARE and isinstance(given, str) else given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        matched = {}
        for key, value in given.items():
            name = plain_key(str(key))
            if name in matched:
                raise PydanticCustomError("key", "is given twice", {"key": key})
            if name not in known:
                nearest = get_close_matches(name, known, n=1)
                hint = f"did you mean {nearest[0]}?" if nearest else f"the keys here are {', '.join(known)}"
                raise PydanticCustomError("key", "is not a known key; {hint}", {"key": key, "hint": hint})
            matched[name] = value
        return matched
