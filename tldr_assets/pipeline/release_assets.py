"""Assets that build a dated release: stages that leave their tables in the lake, and one asset that publishes them.

Building a stage withdraws the staged tables downstream of it, so a release never mixes tables of different inputs.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import dagster as dg
import polars as pl

from tldr_assets.errors import InputError, StoreError
from tldr_assets.pipeline.instance import launching
from tldr_assets.pipeline.metadata import declared_metadata, row_metadata
from tldr_assets.pipeline.part import Part
from tldr_assets.project.folder import Project
from tldr_assets.project.releases import publish
from tldr_assets.stores.formats import read_frame, write_frame
from tldr_assets.tables.release import Release
from tldr_assets.tables.table import Table

DAY_TAG = "tldr/release_day"


@dataclass(frozen=True)
class ReleaseStep:
    """`day` is the run's tag `tldr/release_day`, else the day on which the run began."""

    context: dg.AssetExecutionContext
    project: Project
    day: date


# It takes the step, and a frame for each table that it needs, by name. It gives a frame for each that it makes.
Compute = Callable[..., pl.DataFrame | Sequence[pl.DataFrame]]
# An asset, named after the function, that follows publishing. It gives what the UI shows of it.
Sequel = Callable[[ReleaseStep], Mapping[str, Any]]


@dataclass(frozen=True)
class Stage:
    makes: tuple[Table, ...]
    needs: tuple[Table, ...]
    compute: Compute


def stage(*makes: Table, needs: Sequence[Table] = ()) -> Callable[[Compute], Stage]:
    """One asset for each table. A table that isn't in the release is staged, and never published."""
    return lambda compute: Stage(makes, tuple(needs), compute)


@dataclass(frozen=True)
class ReleaseAssets:
    """Put its `part()` in a module of `pipeline/assets`. The job is `build_NAME`, and `NAME_release` publishes."""

    release: Release
    stages: tuple[Stage, ...]
    sequels: tuple[Sequel, ...] = ()

    def part(self) -> Part:
        return Part(lambda project, calendar: self._definitions(project.home))

    def execute(self, project: Project, day: date | None = None, tags: Mapping[str, str] | None = None) -> None:
        """Run the job here, on the project's instance. A stage's error is raised as it is."""
        job = self._definitions(project.home, project).resolve_job_def(self._name)
        with launching(project, self._name) as launcher:
            launcher.execute(job, tags={DAY_TAG: str(day or project.today()), **(tags or {})})

    @property
    def _name(self) -> str:
        return f"build_{self.release.name}"

    def _definitions(self, home: Path, opened: Project | None = None) -> dg.Definitions:
        @dg.resource(description=f"The project in {home}. Builds of {self.release.name} take turns.")
        def dated_project(context: dg.InitResourceContext) -> Iterator[tuple[Project, date]]:
            project, given = opened or Project(home), context.run and context.run.tags.get(DAY_TAG)
            try:
                day = date.fromisoformat(given) if given else project.today()
            except ValueError:
                raise InputError(f"The tag {DAY_TAG} should be a date such as 2026-03-01, not {given!r}") from None
            with project.lock(self._name):
                yield project, day

        published = self._publishing()
        assets = [*map(self._staging, self.stages), published, *(self._after(published, s) for s in self.sequels)]
        job = dg.define_asset_job(
            self._name,
            selection=assets,
            description=f"Builds and publishes {self.release.name}, dated today or by the tag `{DAY_TAG}`.",
            executor_def=dg.in_process_executor,
        )
        return dg.Definitions(assets=assets, jobs=[job], resources={self._name: dated_project})

    def _staging(self, stage: Stage) -> dg.AssetsDefinition:
        specs = [
            dg.AssetSpec(
                table.name,
                deps=[needed.name for needed in stage.needs],
                description=f"One row per {table.grain}.\n\n{inspect.getdoc(stage.compute) or ''}",
                group_name=self.release.name,
                kinds={"polars"},
                metadata=declared_metadata(table),
            )
            for table in stage.makes
        ]

        @dg.multi_asset(name=stage.makes[0].name, specs=specs, required_resource_keys={self._name})
        def staging(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
            step = self._step(context)
            made = stage.compute(step, **{table.name: self._staged(step, table) for table in stage.needs})
            frames = [made] if isinstance(made, pl.DataFrame) else made
            conformed = {table: table.conform(frame) for table, frame in zip(stage.makes, frames, strict=True)}
            for table in self._outdated_by(stage):
                step.project.lake.delete(self._file(table))
            for table, frame in conformed.items():
                write_frame(step.project.lake, self._file(table), frame)
                yield dg.MaterializeResult(asset_key=table.name, metadata=row_metadata(table, frame))

        return staging

    def _publishing(self) -> dg.AssetsDefinition:
        @dg.asset(
            name=f"{self.release.name}_release",
            deps=[table.name for table in self.release.tables],
            description="The tables as one dated version, which goes live unless a later one is.",
            group_name=self.release.name,
            required_resource_keys={self._name},
        )
        def publishing(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
            step = self._step(context)
            frames = {table: self._staged(step, table) for table in self.release.tables}
            version = publish(step.project, self.release, step.day, frames)
            return dg.MaterializeResult(metadata={"day": str(version.day), "rows": dict(version.rows)})

        return publishing

    def _after(self, published: dg.AssetsDefinition, sequel: Sequel) -> dg.AssetsDefinition:
        @dg.asset(
            name=sequel.__name__,
            deps=[published],
            description=inspect.getdoc(sequel),
            group_name=self.release.name,
            required_resource_keys={self._name},
        )
        def following(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
            return dg.MaterializeResult(metadata=sequel(self._step(context)))

        return following

    def _step(self, context: dg.AssetExecutionContext) -> ReleaseStep:
        return ReleaseStep(context, *getattr(context.resources, self._name))

    def _outdated_by(self, stage: Stage) -> set[Table]:
        later = (each for each in self.stages if set(each.needs) & set(stage.makes))
        return set(stage.makes).union(*map(self._outdated_by, later))

    def _file(self, table: Table) -> str:
        return f"staged/{self.release.name}/{table.name}.parquet"

    def _staged(self, step: ReleaseStep, table: Table) -> pl.DataFrame:
        if (frame := read_frame(step.project.lake, self._file(table))) is None:
            raise StoreError(f"{table.name} has not been built since its inputs were; materialize it first")
        return frame
