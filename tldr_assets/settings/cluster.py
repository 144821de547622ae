"""The address of a Dask scheduler."""

import re
from typing import Annotated

from pydantic import AfterValidator

_ADDRESS = re.compile(r"(?:(tcp|tls)://)?([\w.-]+|\[[0-9a-f:.]+\])(?::(\d{1,5}))?/?")


def _spell_address(given: str) -> str:
    if not (parts := _ADDRESS.fullmatch(given.lower())) or int(parts[3] or 0) > 65535:
        raise ValueError("should be a Dask scheduler's address, such as tcp://scheduler:8786 or tls://scheduler:8786")
    return f"{parts[1] or 'tcp'}://{parts[2]}:{parts[3] or 8786}"


Scheduler = Annotated[str, AfterValidator(_spell_address)]
