"""Definitions that depend on the project."""

from collections.abc import Callable
from dataclasses import dataclass

import dagster as dg

from tldr_assets.project.folder import Project


@dataclass(frozen=True)
class Part:
    """Decorates a function in `assets` or `automation` whose definitions the factory merges with the rest."""

    define: Callable[[Project, dg.DailyPartitionsDefinition], dg.Definitions]
