"""Order doesn't matter: however the days are built, the tables end the same."""

import random
import shutil

import pytest

from tldr_assets_tests.projects import Home, assert_same_tables

DAYS = [f"2026-03-{day:02}" for day in range(2, 9)]
MAP = ("map_model", "umap_coords")


def reports(home):
    folder = home.path / "data" / "reports"
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture
def twin(tmp_path, built_demo):
    """The demo, unbuilt but for its map model: coordinates agree only under one model."""
    home = Home.demo(tmp_path / "twin")
    shutil.copytree(built_demo.path / "data/tables/map_model", home.path / "data/tables/map_model")
    return home


def test_daily_runs_equal_one_range_and_a_later_day_changes_no_earlier_one(twin, built_demo, tmp_path):
    inbox = twin.path / "data" / "inbox"
    waiting = inbox.rename(tmp_path / "waiting")
    inbox.mkdir()
    for day in DAYS:
        (waiting / f"{day}.jsonl").rename(inbox / f"{day}.jsonl")
        twin.call("run")
        assert_same_tables(twin, built_demo, DAYS[0], day)
    assert [run.tags["dagster/partition"] for run in twin.runs()] == DAYS
    assert built_demo.runs()[0].tags["dagster/asset_partition_range_end"] == DAYS[-1]
    assert reports(twin) == reports(built_demo)
    assert set(built_demo.load("report_entries")["status"]) == {"new", "update"}


def test_a_shuffled_backfill_goes_stale_and_then_ends_the_same(twin, built_demo):
    shuffled = random.Random(1).sample(DAYS, len(DAYS))
    for day in shuffled:
        twin.call("run", "--from", day, "--to", day)
    stale = twin.stale()
    assert stale and DAYS[0] not in stale
    assert not any("embeddings" in tables for tables in stale.values())

    twin.call("run")
    assert_same_tables(twin, built_demo)
    assert reports(twin) == reports(built_demo)
