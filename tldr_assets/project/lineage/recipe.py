"""How a table says what it is made from."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from tldr_assets.tables.table import Table

if TYPE_CHECKING:
    from tldr_assets.project.build import Build


@dataclass(frozen=True)
class Recipe:
    table: Table
    group: str
    inputs: tuple[Table, ...] = ()  # the same day of each, or all of an undated one
    look_back: tuple[Table, ...] = ()  # the same day and the days before it
    after: tuple[Table, ...] = ()  # built first, but not loaded
    settings: tuple[str, ...] = ()
    # Stands for whatever a day reads from outside the graph. It is asked for every stored day, so it must be cheap.
    outside: Callable[["Build", date], str] = lambda build, day: ""

    @property
    def upstream(self) -> tuple[Table, ...]:
        return (*self.inputs, *self.look_back, *self.after)
