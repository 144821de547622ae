"""A day of a table is stale when its stored fingerprint isn't the one that its inputs give now."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from tldr_assets.digest import digest
from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.settings.project import Settings
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.table import Table

# The fingerprint of a day without input. Such a day is the same whether it is stored or not.
EMPTY = "empty"

Lookup = Callable[[Table], Mapping[date, str]]

_LOGIC = ("briefing", "landscape", "delivery", "tables", "pipeline/assets")


@cache
def code_version() -> str:
    """A hash of the code and word lists that decide what tables hold, so that nobody has to remember to raise it."""
    package = Path(__file__).parents[1]
    paths = sorted(path for folder in _LOGIC for path in (package / folder).rglob("*.*"))
    return digest(*(path.read_bytes() for path in paths if path.is_file() and "__pycache__" not in path.parts))


def settings_digest(recipe: Recipe, settings: Settings) -> str:
    return digest(*(repr(getattr(settings, name)) for name in recipe.settings))


def window(day: date, settings: Settings) -> list[date]:
    """The look-back and the day itself."""
    return [day - timedelta(back) for back in range(settings.look_back_days, -1, -1)]


def fingerprints_of(recipe: Recipe, outside: Mapping[date, str], settings: Settings, of: Lookup) -> dict[date, str]:
    """One for each day of `outside`, which says what the recipe reads from outside the graph.

    `of` gives the inputs' fingerprints: the stored ones when writing, the expected ones when planning. So a day
    that was built from a stale input is stale itself.
    """
    fixed = [code_version(), settings_digest(recipe, settings)]
    fixed += [of(table).get(UNDATED, "") for table in recipe.inputs if not table.daily]
    same_day = [of(table) for table in (*recipe.inputs, *recipe.after) if table.daily]
    looked_at = [of(table) for table in recipe.look_back]

    def fingerprint(day: date) -> str:
        own = [known.get(day, EMPTY) for known in same_day + looked_at] or [outside[day]]
        if set(own) == {EMPTY} or outside[day] == EMPTY:
            return EMPTY
        days = window(day, settings) if looked_at else []
        return digest(*fixed, outside[day], *own, *(known.get(at, EMPTY) for known in looked_at for at in days))

    return {day: fingerprint(day) for day in outside}
