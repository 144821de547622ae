"""Asset checks for what goes wrong in practice. A result covers a run's whole range, so it lists the failing days."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

import dagster as dg
import polars as pl

from tldr_assets.pipeline.step import Step
from tldr_assets.tables.health import SOURCE_HEALTH
from tldr_assets.tables.intake import CONTENT, REFUSALS
from tldr_assets.tables.table import Table

_FAULTS_SHOWN = 50
_WEEKS_COMPARED = 4
_DROP = 0.5
# Below this, halving is ordinary noise.
_STEADY_FROM = 10


@dataclass(frozen=True)
class Check:
    find_faults: Callable[[Step, Table, pl.DataFrame], list[str]]
    severity: dg.AssetCheckSeverity = dg.AssetCheckSeverity.WARN

    def spec(self, table: Table) -> dg.AssetCheckSpec:
        name, description = self.find_faults.__name__, inspect.getdoc(self.find_faults)
        return dg.AssetCheckSpec(name, asset=table.name, description=description)

    def run(self, step: Step, table: Table, frame: pl.DataFrame) -> dg.AssetCheckResult:
        faults = self.find_faults(step, table, frame)
        return dg.AssetCheckResult(
            check_name=self.find_faults.__name__,
            passed=not faults,
            severity=self.severity,
            metadata={"faults": len(faults), "first": dg.MetadataValue.json(faults[:_FAULTS_SHOWN])} if faults else {},
        )


def unique_keys(step: Step, table: Table, frame: pl.DataFrame) -> list[str]:
    """No key is repeated or missing. A table that fails is not written."""
    return [", ".join(map(str, key)) for key in table.bad_keys(frame).unique(maintain_order=True).iter_rows()]


def has_articles(step: Step, table: Table, frame: pl.DataFrame) -> list[str]:
    """Every day that is over has at least one article."""
    with_articles = set(frame["day"])
    return [f"{day}: no articles" for day in _finished(step) if day not in with_articles]


def volume_is_steady(step: Step, table: Table, frame: pl.DataFrame) -> list[str]:
    """No day that is over has under half the usual number of items: that of its weekday, else of the past week."""
    items = {day: landed.items for day, landed in step.build.landed.items()}
    faults = []
    for day in _finished(step):
        same_weekday = [day - timedelta(weeks=back) for back in range(1, _WEEKS_COMPARED + 1)]
        past_week = [day - timedelta(days=back) for back in range(1, 8)]
        earlier = [items[at] for at in same_weekday if at in items] or [items[at] for at in past_week if at in items]
        usual = median(earlier) if earlier else 0
        if usual >= _STEADY_FROM and items.get(day, 0) < _DROP * usual:
            faults.append(f"{day}: {items.get(day, 0)} items, against a usual {usual:.0f}")
    return faults


def nothing_refused(step: Step, table: Table, frame: pl.DataFrame) -> list[str]:
    """Every file and item could be read."""
    return [f"{row['origin']} {row['place']}: {row['cause']}" for row in frame.iter_rows(named=True)]


def sources_are_well(step: Step, table: Table, frame: pl.DataFrame) -> list[str]:
    """No source failed or went stale."""
    unwell = frame.filter(pl.col("status").is_in(["failed", "stale"]))
    return [f"{row['day']}: {row['source']} {row['cause']}" for row in unwell.iter_rows(named=True)]


def _finished(step: Step) -> list[date]:
    today = step.project.today()
    return [day for day in step.days if day < today]


_UNIQUE_KEYS = Check(unique_keys, dg.AssetCheckSeverity.ERROR)
_CHECKS = {
    CONTENT.name: [_UNIQUE_KEYS, Check(has_articles), Check(volume_is_steady)],
    REFUSALS.name: [Check(nothing_refused)],
    SOURCE_HEALTH.name: [Check(sources_are_well)],
}


def checks_of(table: Table) -> list[Check]:
    """Every table's keys are validated as it is written; those that people query also show the result."""
    return _CHECKS.get(table.name, [_UNIQUE_KEYS] if table.role == "warehouse" else [])
