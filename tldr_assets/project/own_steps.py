"""The workflows and notebooks that tldr.yaml names, as recipes beside the product's own."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from tldr_assets.digest import digest
from tldr_assets.errors import SettingsError, TableError
from tldr_assets.project.fingerprints import EMPTY
from tldr_assets.project.folder import Project
from tldr_assets.project.home import SETTINGS_FILE
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.settings.workflows import NotebookStep, WorkflowStep
from tldr_assets.tables import catalogue, table_among
from tldr_assets.tables.intake import CONTENT, RAW_CONTENT
from tldr_assets.tables.table import Column, Table
from tldr_assets.workflows.code import code_files, files_version

WORKFLOWS, NOTEBOOKS = "workflows", "notebooks"

_EXECUTED = Column("executed_copy", pl.String, "Where the notebook is kept, with its outputs.")


def recipes_of(project: Project) -> Mapping[str, Recipe]:
    """Every table that this project builds, each after its inputs. Users' code is not run here."""
    settings, home = project.settings, project.home
    recipes = dict(RECIPES)
    if enrichers := [step for step in settings.workflows if step.enrich]:
        version = _every_day(digest(*(_workflow_version(step, home) for step in enrichers)))
        recipes[CONTENT.name] = replace(RECIPES[CONTENT.name], outside=version)
    for step in settings.workflows:
        if step.input:
            _add(recipes, _workflow_recipe(step, _tables(recipes, step.table_name, step.input), home))
    previous: tuple[Table, ...] = ()
    for notebook in settings.notebooks:
        recipe = _notebook_recipe(notebook, (*_tables(recipes, notebook.table_name, notebook.after), *previous), home)
        _add(recipes, recipe)
        previous = (recipe.table,)
    return recipes


def table_of(project: Project, name: str) -> Table:
    """One of the product's tables, or of the project's own."""
    if table := catalogue().get(name):
        return table
    return table_among(catalogue() | {key: recipe.table for key, recipe in recipes_of(project).items()}, name)


def executed_copy(name: str, day: date) -> str:
    return f"tables/{name}/{day}.ipynb"


def erase_own_days(project: Project, days: Collection[date]) -> None:
    """For `forget`: a step that fails, or that tldr.yaml no longer names, would otherwise keep what it had."""
    store = project.store("lake")
    for name in set(project.lake.folders("tables")) - catalogue().keys():
        table = Table(name, "row", (), (), open=True)
        stored = [day for day in store.fingerprints(table) if day in days]
        store.write(table, dict.fromkeys(stored, table.empty()), dict.fromkeys(stored, EMPTY))
        for day in days:
            project.lake.delete(executed_copy(name, day))


def _workflow_recipe(step: WorkflowStep, inputs: Sequence[Table], home: Path) -> Recipe:
    looked_at = tuple(table for table in inputs if step.look_back and table.daily)
    return Recipe(
        Table(step.table_name, "row that the workflow gives", (), (), open=True),
        WORKFLOWS,
        inputs=tuple(table for table in inputs if table not in looked_at),
        look_back=looked_at,
        after=() if any(table.daily for table in inputs) else (RAW_CONTENT,),
        outside=_every_day(_workflow_version(step, home)),
    )


def _notebook_recipe(step: NotebookStep, after: Sequence[Table], home: Path) -> Recipe:
    return Recipe(
        Table(step.table_name, "run of the notebook", (), (_EXECUTED,)),
        NOTEBOOKS,
        after=tuple(dict.fromkeys([RAW_CONTENT, *after])),
        outside=_every_day(
            digest(step.parameters, _cells(home / step.path), files_version(home / at for at in step.files))
        ),
    )


def _workflow_version(step: WorkflowStep, home: Path) -> str:
    from tldr_assets.workflows.configuration import files_of

    read = [*code_files(step.code or "", home), *(home / at for at in step.files), *files_of(step.name)]
    return digest(repr(step), files_version(read))


def _cells(notebook: Path) -> list[Any]:
    """Without their outputs, which change whenever someone tries the notebook by hand."""
    try:
        cells = orjson.loads(notebook.read_bytes())["cells"]
        return [("".join(cell["source"]), cell.get("metadata", {}).get("tags")) for cell in cells]
    except (OSError, ValueError, KeyError, TypeError):
        return []  # running it will say what is wrong


def _every_day(version: str) -> Callable[..., str]:
    return lambda build, day: version


def _tables(recipes: Mapping[str, Recipe], reader: str, names: Sequence[str]) -> list[Table]:
    """A step can read only those that come before it, so there are no cycles."""
    tables = {name: recipe.table for name, recipe in recipes.items()}
    try:
        return list(dict.fromkeys(table_among(tables, name) for name in names))
    except TableError as error:
        raise SettingsError(f"{SETTINGS_FILE}: {reader} can't read what it names. {error}") from None


def _add(recipes: dict[str, Recipe], recipe: Recipe) -> None:
    if (name := recipe.table.name) in recipes or name in catalogue():
        raise SettingsError(f"{SETTINGS_FILE}: there is already a table named {name}; give the step another `name`")
    recipes[name] = recipe
