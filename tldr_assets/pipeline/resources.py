"""The project as a resource, and the three IO managers over it."""

from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import get_args

import dagster as dg
import polars as pl

from tldr_assets.pipeline.event_log import pooled_event_log
from tldr_assets.project.build import Build
from tldr_assets.project.folder import Project
from tldr_assets.project.own_steps import table_of
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.table import Role, Table

BUILD = "build"

_ROLES = {
    "lake": "Files: Parquet, one per table and day.",
    "warehouse": "The tables that people query.",
    "graph": "The knowledge graph's nodes and edges.",
}


class TableIOManager(dg.IOManager):
    """Polars frames, one stored day per partition, for a single day or a range."""

    def __init__(self, build: Build, on_written: Callable[[str], None]) -> None:
        self._build = build
        self._on_written = on_written

    def handle_output(self, context: dg.OutputContext, frame: pl.DataFrame) -> None:
        table = table_of(self._build.project, context.asset_key.path[-1])
        self._build.write(table, frame, self._days(context, table))
        self._on_written(table.name)

    def load_input(self, context: dg.InputContext) -> pl.DataFrame:
        """Days that aren't stored are left out. Without a partition, every stored day is loaded."""
        table = table_of(self._build.project, context.asset_key.path[-1])
        return self._build.read(table, self._days(context, table))

    def _days(self, context: dg.InputContext | dg.OutputContext, table: Table) -> list[date]:
        if not table.daily:
            return [UNDATED]
        if not context.has_asset_partitions:
            return list(self._build.stored(table))
        return [date.fromisoformat(key) for key in context.asset_partition_keys]


def project_resources(home: Path, on_written: Callable[[str], None]) -> dict[str, dg.ResourceDefinition]:
    """Settings are read when a run starts. So edits need no reload, and no secret enters Dagster's snapshots."""

    @dg.resource(description=f"The project in {home}. Its runs take turns.")
    def build(context: dg.InitResourceContext) -> Iterator[Build]:
        project = Project(home)
        if not (context.run and context.instance):  # a notebook loading an asset waits for nobody
            yield Build(project)
            return
        with project.lock("build"), pooled_event_log(context.instance):
            yield Build(project)

    def io_manager(role: Role) -> dg.IOManagerDefinition:
        return dg.IOManagerDefinition(
            lambda context: TableIOManager(context.resources.build, on_written),
            required_resource_keys={BUILD},
            description=_ROLES[role],
        )

    return {BUILD: build, **{role: io_manager(role) for role in get_args(Role)}}
