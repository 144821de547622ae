"""What `doctor` looks at. Every Check in a module of this package is run."""

from collections.abc import Iterator
from typing import NamedTuple

from tldr_assets.discover import discover
from tldr_assets.errors import TldrError
from tldr_assets.project.folder import Project
from tldr_assets.project.health.check import Check


class Finding(NamedTuple):
    name: str
    well: bool
    words: str


def examine(project: Project) -> Iterator[Finding]:
    """One finding for each thing that the project uses. A fault in one doesn't stop the others."""
    for check in discover(__name__, Check):
        try:
            if (words := check.look(project)) is not None:
                yield Finding(check.name, True, words)
        except (TldrError, OSError) as error:
            yield Finding(check.name, False, str(error))
