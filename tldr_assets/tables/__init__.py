"""The catalogue. Validation, DDL, Dagster's schemas and the data dictionary all come from these declarations."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache

from tldr_assets.discover import discover
from tldr_assets.errors import NotFoundError, TableError
from tldr_assets.tables.release import Release
from tldr_assets.tables.table import Table


@cache
def catalogue() -> dict[str, Table]:
    return {table.name: table for table in sorted(discover(__name__, Table), key=lambda table: table.name)}


def table_named(name: str) -> Table:
    return table_among(catalogue(), name)


def table_among(tables: Mapping[str, Table], name: str) -> Table:
    if table := tables.get(name.strip().casefold().replace("-", "_").replace(" ", "_")):
        return table
    nearest = get_close_matches(name, tables, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    raise TableError(f"There is no table named {name!r}.{hint} The tables are {', '.join(sorted(tables))}.")


@cache
def every_release() -> dict[str, Release]:
    return {release.name: release for release in sorted(discover(__name__, Release), key=lambda release: release.name)}


def release_named(name: str) -> Release:
    if release := every_release().get(name.strip().casefold()):
        return release
    raise NotFoundError(f"There is no release named {name!r}. The releases are: {', '.join(every_release())}.")


def release_of(table: Table) -> Release | None:
    return next((release for release in every_release().values() if table in release.tables), None)
