"""Values that are passed on to users' code, where no declaration gives them a type."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

_WHOLE = re.compile(r"-?(0|[1-9]\d*)")
_DECIMAL = re.compile(r"-?(0|[1-9]\d*)?(\.\d+)?([eE][-+]?\d+)?")


class Quoted(str):
    """Text that stood in quotes, and so is never a number."""


def typed(value: Any) -> Any:
    """Plain numbers, `true` and `false` become what they look like. `007` and `NO` stay text."""
    if isinstance(value, dict):
        return {key: typed(each) for key, each in value.items()}
    if isinstance(value, list):
        return [typed(each) for each in value]
    if isinstance(value, Quoted):
        return str(value)
    if not isinstance(value, str):
        return value
    if _WHOLE.fullmatch(value):
        return int(value)
    if _DECIMAL.fullmatch(value) and re.match(r"-?\.?\d", value):
        return float(value)
    return {"true": True, "false": False}.get(value.lower(), value)


Values = Annotated[dict[str, Any], BeforeValidator(typed)]
