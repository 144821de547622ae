"""How a check is declared."""

from collections.abc import Callable
from dataclasses import dataclass

from tldr_assets.project.folder import Project


@dataclass(frozen=True)
class Check:
    """`look` describes what it found, gives None if the project doesn't use it, or raises a TldrError."""

    name: str
    look: Callable[[Project], str | None]
