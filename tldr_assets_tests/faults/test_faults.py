"""Kills, a full disk and two commands at once. benchmarks/faults.py tries many more moments."""

import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from tldr_assets.errors import StoreError
from tldr_assets.project.build import Build
from tldr_assets.project.collecting import collect_files
from tldr_assets.project.folder import Project
from tldr_assets.stores.files import LocalFiles
from tldr_assets_tests.faults import trials
from tldr_assets_tests.frames import DAY
from tldr_assets_tests.projects import MATCH, OIL_CUT, Home
from tldr_assets_tests.servers import neo4j, postgres, s3
from tldr_assets_tests.web.visiting import client_of, every_page

FIRST, SECOND = 0, 1


@pytest.fixture(scope="module")
def clean_runs(tmp_path_factory):
    home = trials.new_home(tmp_path_factory.mktemp("mornings") / "clean")
    return home, trials.clean_mornings(home)


@pytest.fixture
def waiting(clean_runs, tmp_path):
    """`waiting(1)` is a project as it stands before the second morning's run, and what a clean run does to it."""
    clean, mornings = clean_runs
    return lambda number: (Home(shutil.copytree(f"{clean.path}-{number}", tmp_path / "home")), mornings[number])


def paused(home, place, number):
    run = trials.start(home, "pause", place, number)
    assert any("paused" in line for line in run.stdout)
    return run


def assert_ends_well(*runs):
    for run in runs:
        said = run.communicate("\n")[0]
        assert run.returncode == 0, said


@pytest.mark.parametrize(("number", "place"), [(FIRST, "landing"), (SECOND, "tables/matches"), (SECOND, "reports")])
def test_a_killed_run_leaves_whole_days_and_the_next_ends_as_a_clean_one(waiting, number, place):
    home, morning = waiting(number)
    # A write has three moments: its draft is opened, renamed, and cleared away. At the second there is one to leave.
    trials.kill(home, place, 3 * random.Random(place).randrange(morning.moments[place] // 3) + 2)
    morning.assert_repaired(home)


def test_a_run_killed_after_its_last_write_is_not_left_as_started(waiting):
    home, morning = waiting(SECOND)
    trials.kill(home, "dagster/runs", morning.moments["dagster/runs"])
    assert not home.stale()
    assert not home.runs()[-1].is_finished
    morning.assert_repaired(home)


def test_dagsters_databases_are_whole_after_a_kill_while_they_were_made(waiting, clean_runs):
    def schemas(home):
        for name in ("history/runs.db", "history/runs/index.db", "schedules/schedules.db"):
            with closing(sqlite3.connect(home.path / "data/dagster" / name)) as database:
                yield set(database.execute("SELECT name FROM sqlite_master UNION SELECT * FROM alembic_version"))

    home, morning = waiting(FIRST)
    trials.kill(home, "dagster/schema", 8)
    morning.assert_repaired(home)
    assert list(schemas(home)) == list(schemas(clean_runs[0]))


def test_a_kill_with_servers_as_the_stores(clean_runs, server, tmp_path, monkeypatch):
    stores = {"warehouse": postgres.new_database(server("postgres")), "graph": neo4j.emptied(server("neo4j"))}
    home = trials.new_home(tmp_path, lake=s3.new_lake(server("s3"), monkeypatch), **stores)
    morning = clean_runs[1][FIRST]
    morning.prepare(home)
    assert "postgres" in trials.kill(home, "postgres", 4)
    morning.assert_repaired(home)


def test_reports_that_were_cut_short_are_written_again_though_nothing_else_is_stale(home, monkeypatch):
    def fail_on_the_json(files, name, *arguments, write=LocalFiles.write, **options):
        if name.endswith(".json") and name.startswith("reports/"):
            raise StoreError("Killed")
        write(files, name, *arguments, **options)

    home.drop(DAY, OIL_CUT).call("run")
    shutil.rmtree(home.report(DAY).parent)
    with monkeypatch.context() as patch:
        patch.setattr(LocalFiles, "write", fail_on_the_json)
        home.call("run", exit_code=1)
    assert home.report(DAY).exists()
    assert home.stale() == {str(DAY): {"report"}}


@pytest.mark.parametrize(("place", "mount"), [("landing", False), ("tables/content", True), ("dagster/events", True)])
def test_a_full_disk_is_named_once_and_the_next_run_ends_as_a_clean_one(waiting, place, mount):
    home, morning = waiting(SECOND)
    trials.fill_disk(home, place, morning.moments[place] // 2, mount=mount and trials.can_mount())
    morning.assert_repaired(home)


def test_in_mid_write_readers_see_whole_days_and_a_second_run_waits(waiting):
    home, morning = waiting(SECOND)
    with client_of(home) as client:
        pages = every_page(client, "energy-desk", trials.DAYS[1])
        with paused(home, "tables/stories", 7) as first, trials.start(home) as second:
            assert any("Waiting for another run" in line for line in second.stdout)
            assert morning.assert_old_or_new(home) not in (morning.before, morning.after)
            assert home.load("stories").height
            assert {page: status for page in pages if (status := client.get(page).status_code) != 200} == {}
            assert_ends_well(first, second)
    morning.assert_clean(home)


def test_a_materialization_from_the_ui_takes_its_turn_beside_a_run(waiting):
    home, morning = waiting(SECOND)
    with paused(home, "tables/content", 3) as run, ThreadPoolExecutor() as pool:
        before = trials.stored(home)
        materialized = pool.submit(home.materialize, trials.DAYS[1], "raw_content", "content", "terms")
        assert not wait([materialized], timeout=1.5).done
        assert trials.stored(home) == before
        assert_ends_well(run)
        assert materialized.result().success
    morning.assert_clean(home)


def test_forget_beside_a_run_waits_and_then_leaves_nothing_of_the_item(waiting):
    home, _ = waiting(SECOND)
    with paused(home, "tables/content", 3) as run, trials.start(home, command=["forget", "late.jsonl"]) as forget:
        assert any("Waiting for another run" in line for line in forget.stdout)
        assert_ends_well(run, forget)
    assert "Skarv" not in repr([rows for (name, _), rows in trials.stored(home).items() if name != "refusals"])
    assert not home.stale()


def test_an_item_that_another_collector_lands_during_a_build_is_built_by_the_next(home, monkeypatch):
    def land_then_write(build, table, *arguments, write=Build.write):
        if table.name == "raw_content":
            collect_files(Project(home.drop(DAY, MATCH, name="meanwhile").path))
        write(build, table, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Build, "write", land_then_write)
        home.drop(DAY, OIL_CUT).call("run")
    home.call("run")
    assert home.load("content").height == 2
