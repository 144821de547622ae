"""From a function on frames, its table and its recipe to a Dagster asset."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import wraps
from typing import Any

import dagster as dg
import polars as pl

from tldr_assets.briefing.gpu import gpu_work
from tldr_assets.pipeline.checks import checks_of
from tldr_assets.pipeline.metadata import declared_metadata, device_metadata, row_metadata
from tldr_assets.pipeline.resources import BUILD
from tldr_assets.pipeline.step import Step, Task
from tldr_assets.project.build import split_days
from tldr_assets.project.fingerprints import code_version, window
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.table import Table

Compute = Callable[..., pl.DataFrame]
ComputeDay = Callable[..., pl.DataFrame | Task]


@dataclass(frozen=True)
class Declared:
    """An asset that waits for a project's calendar."""

    recipe: Recipe
    compute: Compute
    kinds: frozenset[str]
    priority: int
    about: str = ""  # in place of the function's docstring

    def to_asset(self, calendar: dg.DailyPartitionsDefinition, look_back_days: int) -> dg.AssetsDefinition:
        recipe, table = self.recipe, self.recipe.table
        looking_back = dg.TimeWindowPartitionMapping(start_offset=-look_back_days)

        @dg.asset(
            name=table.name,
            description=f"One row per {table.grain}.\n\n{self.about or inspect.getdoc(self.compute)}",
            group_name=recipe.group,
            kinds=set(self.kinds),
            metadata=declared_metadata(table),
            code_version=code_version(),
            ins={given.name: dg.AssetIn() for given in recipe.inputs}
            | {given.name: dg.AssetIn(partition_mapping=looking_back) for given in recipe.look_back},
            deps=[given.name for given in recipe.after],
            partitions_def=calendar if table.daily else None,
            backfill_policy=dg.BackfillPolicy.single_run() if table.daily else None,
            io_manager_key=table.role,
            required_resource_keys={BUILD},
            check_specs=[check.spec(table) for check in checks_of(table)],
            op_tags={"dagster/priority": self.priority},
        )
        def asset(context: dg.AssetExecutionContext, **inputs: pl.DataFrame) -> Iterator[Any]:
            days = [date.fromisoformat(key) for key in context.partition_keys] if table.daily else [UNDATED]
            yield from self._materialize(Step(context, context.resources.build, days), inputs)

        return asset

    def _materialize(self, step: Step, inputs: dict[str, pl.DataFrame]) -> Iterator[Any]:
        recipe, table = self.recipe, self.recipe.table
        for given in recipe.upstream:
            step.build.require_built(given, step.days)
        with gpu_work() as on_gpu:
            frame = self.compute(step, **inputs)
        place = device_metadata(on_gpu) | step.mapper.account()
        # Checks come first, so that a table that is refused for its keys still says so in the UI.
        yield from (check.run(step, table, frame) for check in checks_of(table))
        for day, rows in split_days(frame, step.days).items():
            if table.daily:
                step.show(day, row_metadata(table, rows) | place)
            else:
                step.context.add_asset_metadata(row_metadata(table, rows) | place)
        yield dg.Output(frame)


def all_days(table: Table, *kinds: str, priority: int = 0) -> Callable[[Compute], Declared]:
    """An asset whose function takes the step and every day of its inputs at once."""
    return lambda compute: Declared(RECIPES[table.name], compute, frozenset({"polars", *kinds}), priority)


def each_day(
    table: Table, *kinds: str, priority: int = 0, clear: Callable[[Step, date], None] | None = None
) -> Callable[[ComputeDay], Declared]:
    """An asset whose function takes the step, one day that has input, and its inputs cut to what that day may see.

    This is the one place where a range is sliced, and so what keeps a backfill from seeing the future. A day
    without input gets no rows, and `clear` removes whatever else the asset once wrote for it. On a day with a live
    source but no articles, the function is called only if one of its inputs has rows, as `requests` does.
    It may return a `Task` in place of the rows, so that a cluster can share out the days of a backfill.
    """
    recipe = RECIPES[table.name]

    def declare(compute: ComputeDay) -> Declared:
        @wraps(compute)
        def day_by_day(step: Step, **inputs: pl.DataFrame) -> pl.DataFrame:
            days = []
            for day in step.days:
                own = (_between(inputs[name], day, day) for name in inputs if "day" in inputs[name].columns)
                if day not in step.build.landed or not (step.build.items_on([day]) or any(map(len, own))):
                    if clear:
                        clear(step, day)
                    continue
                days.append(compute(step, day, **inputs_of_day(recipe, step, day, inputs)))
            return pl.concat([table.empty(), *map(table.typed, step.finish(days))])

        return all_days(table, *kinds, priority=priority)(day_by_day)

    return declare


def inputs_of_day(recipe: Recipe, step: Step, day: date, inputs: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    starts = {given.name: day for given in recipe.inputs if given.daily}
    starts |= {given.name: window(day, step.settings)[0] for given in recipe.look_back}
    return inputs | {name: _between(inputs[name], start, day) for name, start in starts.items()}


def _between(frame: pl.DataFrame, first: date, last: date) -> pl.DataFrame:
    """Loaded frames are sorted by day, so this copies nothing."""
    start, stop = frame["day"].search_sorted(first, "left"), frame["day"].search_sorted(last, "right")
    return frame.slice(start, stop - start)
