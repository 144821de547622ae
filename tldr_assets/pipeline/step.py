"""What an asset's function is given besides its inputs."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from typing import Any

import dagster as dg
import polars as pl

from tldr_assets.project.build import Build
from tldr_assets.project.cluster.mapper import Mapper, open_mapper
from tldr_assets.project.folder import Project
from tldr_assets.settings.project import Settings

# A day's rows, as a call that is yet to be made. It holds frames and sections of the settings, and never the step.
Task = partial[pl.DataFrame]


@dataclass(frozen=True)
class Step:
    context: dg.AssetExecutionContext
    build: Build
    days: list[date]  # every partition of the run, those without input included

    @property
    def project(self) -> Project:
        return self.build.project

    @property
    def settings(self) -> Settings:
        return self.build.settings

    @cached_property
    def mapper(self) -> Mapper:
        return open_mapper(self.settings)

    def finish(self, days: Sequence[pl.DataFrame | Task]) -> Iterator[pl.DataFrame]:
        """Each day's rows. A backfill's tasks go to the cluster, if there is one; a lone day would gain nothing."""
        tasks = [day for day in days if not isinstance(day, pl.DataFrame)]
        done = iter(list((self.mapper if len(tasks) > 1 else map)(operator.call, tasks)))
        return (day if isinstance(day, pl.DataFrame) else next(done) for day in days)

    def show(self, day: date, metadata: dict[str, Any]) -> None:
        """Add to what the UI shows for one day of the asset."""
        self.context.add_asset_metadata(metadata, partition_key=day.isoformat())
