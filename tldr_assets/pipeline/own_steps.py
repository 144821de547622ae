"""A project's own workflows and notebooks as assets."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeVar

import dagster as dg
import polars as pl

from tldr_assets.pipeline.declare import Declared, inputs_of_day
from tldr_assets.pipeline.step import Step
from tldr_assets.project.build import Build
from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.project.own_steps import executed_copy, table_of
from tldr_assets.settings.workflows import NotebookStep, WorkflowStep
from tldr_assets.workflows.failures import WorkflowError

Own = TypeVar("Own", WorkflowStep, NotebookStep)

_AFTER_THE_REPORTS = -10


def own_assets(build: Build) -> Iterator[Declared]:
    for workflow in build.settings.workflows:
        if workflow.input:
            recipe = build.recipes[workflow.table_name]
            about = f"Made by `{workflow.code}`."
            yield Declared(recipe, partial(_workflow, recipe), frozenset({"python"}), _AFTER_THE_REPORTS, about)
    for notebook in build.settings.notebooks:
        recipe = build.recipes[notebook.table_name]
        about = f"`{notebook.path}`, run by papermill."
        yield Declared(recipe, partial(_notebook, recipe), frozenset({"jupyter"}), _AFTER_THE_REPORTS, about)


def _workflow(recipe: Recipe, step: Step, /, **inputs: pl.DataFrame) -> pl.DataFrame:
    from tldr_assets.project.own_workflows import open_workflow, rows_of_day

    own = _as_it_stands(step.settings.workflows, recipe, step)
    workflow = open_workflow(step.project, own)
    names = [table_of(step.project, name).name for name in own.input]

    def compute(day: date) -> pl.DataFrame:
        seen = inputs_of_day(recipe, step, day, inputs)
        return rows_of_day(workflow, day, {name: seen[name] for name in names})

    return _day_by_day(recipe, step, compute)


def _notebook(recipe: Recipe, step: Step) -> pl.DataFrame:
    from tldr_assets.workflows.notebooks import run_notebook

    own, home, lake = _as_it_stands(step.settings.notebooks, recipe, step), step.project.home, step.project.lake
    copies = {day: executed_copy(recipe.table.name, day) for day in step.days}
    for day in copies.keys() - step.build.landed.keys():
        lake.delete(copies[day])

    def compute(day: date) -> pl.DataFrame:
        parameters = own.parameters | {"day": day.isoformat(), "home": str(home)}
        run_notebook(home / own.path, parameters, home, own.timeout_seconds, partial(lake.write, copies[day]))
        location = lake.location(copies[day])
        link = dg.MetadataValue.notebook if Path(location).is_file() else dg.MetadataValue.path
        step.show(day, {"executed_copy": link(location)})
        return pl.DataFrame({"day": [day], "executed_copy": [copies[day]]})

    return _day_by_day(recipe, step, compute)


def _as_it_stands(listed: tuple[Own, ...], recipe: Recipe, step: Step) -> Own:
    """Settings are read when a run starts, but what an asset depends on is fixed when it is defined."""
    now = step.build.recipes.get(recipe.table.name)
    if not now or (now.inputs, now.look_back) != (recipe.inputs, recipe.look_back):
        raise WorkflowError(f"What {recipe.table.name} reads has changed in tldr.yaml; reload the definitions")
    return next(own for own in listed if own.table_name == recipe.table.name)


def _day_by_day(recipe: Recipe, step: Step, compute: Callable[[date], pl.DataFrame]) -> pl.DataFrame:
    """A day that fails stays stale, and the others are stored all the same."""
    frames, failed = [recipe.table.empty()], {}
    for day in step.days:
        try:
            frames += [compute(day)] if day in step.build.landed else []
        except WorkflowError as error:
            failed[day] = error
    try:
        rows = pl.concat(frames, how="diagonal_relaxed")
    except pl.exceptions.PolarsError as error:
        raise WorkflowError(f"{recipe.table.name} gives columns whose types differ by day: {error}") from None
    if not failed:
        return rows
    step.build.write(recipe.table, rows, [day for day in step.days if day not in failed])
    first, *others = failed
    more = f" and {len(others)} more of its days" if others else ""
    raise WorkflowError(f"For {first}{more}, {failed[first]}") from failed[first]
