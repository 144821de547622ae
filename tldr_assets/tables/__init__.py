"""The catalogue. Validation, DDL, Dagster's schemas and the data dictionary all come from these declarations."""

from difflib import get_close_matches
from functools import cache

from tldr_assets.discover import discover
from tldr_assets.errors import TableError
from tldr_assets.tables.table import Table


@cache
def catalogue() -> dict[str, Table]:
    return {table.name: table for table in sorted(discover(__name__, Table), key=lambda table: table.name)}


def table_named(name: str) -> Table:
    if table := catalogue().get(name.strip().casefold()):
        return table
    nearest = get_close_matches(name, catalogue(), n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    raise TableError(f"There is no table named {name!r}.{hint} The tables are {', '.join(catalogue())}.")
