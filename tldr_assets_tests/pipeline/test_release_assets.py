from datetime import date

import dagster as dg
import polars as pl
import pytest

from tldr_assets.errors import StoreError
from tldr_assets.pipeline.release_assets import ReleaseAssets, stage
from tldr_assets.project.folder import Project
from tldr_assets.project.releases import open_releases
from tldr_assets.tables.release import Release
from tldr_assets.tables.table import Column, Table
from tldr_assets_tests.projects import Home

SEEDS, SQUARES, CUBES = (
    Table(name, "number", ("n",), (Column("n", pl.Int64, "It."),), daily=False)
    for name in ("seeds", "squares", "cubes")
)
POWERS = Release("powers", (SQUARES, CUBES))


@stage(SEEDS)
def seeds(step):
    return pl.DataFrame({"n": [step.day.day]})


@stage(SQUARES, CUBES, needs=[SEEDS])
def powers(step, seeds):
    return seeds.select(pl.col("n") ** 2), seeds.select(pl.col("n") ** 3)


def test_a_release_is_published_for_its_day_and_never_from_tables_of_different_inputs(tmp_path):
    home, announced = Home.create(tmp_path), []
    project = Project(home.path)

    def announcement(step):
        announced.append(open_releases(step.project).live(POWERS).day)
        return {}

    assets = ReleaseAssets(POWERS, (seeds, powers), (announcement,))
    assets.execute(project, date(2026, 3, 2))

    releases = open_releases(project)
    assert releases.read(releases.live(POWERS), CUBES)["n"].to_list() == [8]
    assert announced == [date(2026, 3, 2)]
    assert [run.job_name for run in home.runs()] == ["build_powers"]

    job = assets.part().define(project, None).resolve_job_def("build_powers")
    job.execute_in_process(asset_selection=[dg.AssetKey("seeds")])
    with pytest.raises(StoreError, match="squares has not been built since its inputs were"):
        job.execute_in_process(asset_selection=[dg.AssetKey("powers_release")])
