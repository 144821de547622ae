"""Whole projects on S3, Postgres and Neo4j."""

import os
import shutil
import signal
import subprocess
import sys
import time

import dagster as dg
import pytest

from tldr_assets.pipeline import resources
from tldr_assets.project.create import prepare_instance
from tldr_assets.project.folder import Project
from tldr_assets.stores.moving import KEPT, REBUILT
from tldr_assets.stores.postgres.database import Database
from tldr_assets.tables.matching import MATCHES
from tldr_assets_tests.frames import DAY
from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD, Home, assert_same_tables
from tldr_assets_tests.servers import HOST, free_port, neo4j, postgres, s3, scratch_folder


@pytest.fixture
def lake(server, monkeypatch):
    return s3.new_lake(server("s3"), monkeypatch)


@pytest.fixture
def warehouse(server):
    return postgres.new_database(server("postgres"))


def start_run(home):
    command = [sys.executable, "-c", "from tldr_assets.cli import main; main()", "run", "--home", home.path]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_the_demo_is_the_same_on_the_three_servers(built_demo, server, lake, warehouse, tmp_path):
    graph = neo4j.emptied(server("neo4j"))
    demo = Home.demo(tmp_path).configure(map={"min_articles": 10_000}, lake=lake, warehouse=warehouse, graph=graph)
    assert f"{lake}/reports/" in demo.call("run")
    assert_same_tables(built_demo, demo)
    assert "up to date" in demo.call("run")

    local, remote = Project(built_demo.path).lake, Project(demo.path).lake
    assert remote.names("reports") == local.names("reports")
    assert {"matches", "graph_edges"}.isdisjoint(remote.folders("tables"))
    assert {path.name for path in (demo.path / "data").iterdir()} == {"inbox", "dagster", "locks", "lakes.json"}
    assert {f"{folder}/" for folder in remote.folders("")} <= {*KEPT, *REBUILT}, "a move would leave a folder behind"
    said = demo.call("doctor")
    assert all(f"ok      {name}" in said for name in ("lake", "warehouse", "graph"))
    assert postgres.PASSWORD not in said


def test_a_project_moves_to_the_servers_and_back(home, lake, warehouse):
    home.drop(DAY, OIL_CUT, MATCH).call("run")
    before = home.load("matches")
    (home.path / "data" / "inbox" / f"{DAY}.jsonl").unlink()  # now only landing has them

    home.configure(lake=lake, warehouse=warehouse).call("run")
    assert home.load("matches").equals(before)
    home.drop(DAY, OIL_FIELD, name="more").call("run")
    (home.path / "data" / "inbox" / "more.jsonl").unlink()
    there = home.load("matches")
    assert there.height == 3

    home.configure().call("run")
    assert home.load("matches").equals(there)


def test_two_machines_at_once_after_a_kill_end_as_one_run(home, lake, warehouse, tmp_path, monkeypatch):
    home.drop(DAY, OIL_CUT, OIL_FIELD, MATCH)
    alone = Home(shutil.copytree(home.path, tmp_path / "alone"))
    other = Home(shutil.copytree(home.configure(lake=lake, warehouse=warehouse).path, tmp_path / "other"))
    with start_run(home) as killed:
        while killed.poll() is None and not Project(home.path).store("warehouse").fingerprints(MATCHES):
            time.sleep(0.05)
        killed.kill()
    assert killed.returncode == -signal.SIGKILL

    runs = [start_run(home), start_run(other)]
    said = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], said
    alone.call("run")
    assert_same_tables(alone, other)
    assert home.load("raw_content").height == 3


def test_a_server_that_stops_in_a_run_is_named_and_the_next_run_repairs(home, monkeypatch):
    port, write = free_port(), resources.TableIOManager.handle_output
    with scratch_folder() as folder:
        with postgres.running(folder, port) as url, monkeypatch.context() as patch:

            def stop_then_write(manager, context, frame):
                if context.asset_key.path[-1] == "report_entries":
                    os.kill(int((folder / "data" / "postmaster.pid").read_text().split()[0]), signal.SIGQUIT)
                    while (folder / "data" / "postmaster.pid").exists():
                        time.sleep(0.02)
                write(manager, context, frame)

            patch.setattr(resources.TableIOManager, "handle_output", stop_then_write)
            said = home.configure(warehouse=url).drop(DAY, OIL_CUT).call("run", exit_code=1)
        assert f"Error: Can't use postgresql://{HOST}:{port}/postgres: the server doesn't answer" in said
        assert "FAILED  warehouse" in (checked := home.call("doctor", exit_code=1))
        with dg.DagsterInstance.from_config(str(prepare_instance(home.path))) as instance:
            log = repr(instance.all_logs(home.runs()[-1].run_id))
        assert "doesn" in log
        assert postgres.PASSWORD not in said + checked + log + repr(vars(Project(home.path)))

        with postgres.running(folder, port):
            home.call("run")
            assert (home.load("report_entries").height, home.stale()) == (1, {})


def test_a_database_belongs_to_one_project_until_another_adopts_it(home, warehouse, tmp_path):
    home.configure(warehouse=warehouse).drop("2020-01-01", OIL_CUT).call("run")
    other = Home.create(tmp_path / "other").configure(warehouse=warehouse).drop(DAY, OIL_FIELD, MATCH)
    assert "another project" in other.call("run", exit_code=1)
    assert home.load("matches").height == 1

    other.call("adopt", "--yes")
    other.call("run")
    assert other.load("matches")["day"].to_list() == [DAY, DAY]
    assert "another project" in home.call("run", exit_code=1)


def test_a_moved_project_keeps_its_database_and_only_one_copy_does(home, warehouse, tmp_path):
    home.configure(warehouse=warehouse).call("run")
    moved = Home(home.path.rename(tmp_path / "moved"))
    copy = Home(shutil.copytree(moved.path, tmp_path / "copy"))
    moved.call("run")
    assert "another copy" in copy.call("run", exit_code=1)
    moved.call("run")


def test_a_lake_with_other_readers_is_not_written_to(home, lake, tmp_path):
    home.configure(lake=lake).drop(DAY, OIL_CUT).call("run")
    other = Home.create(tmp_path / "other").configure(lake=lake).ask({"title": "Sport"}, reader="fan").drop(DAY, MATCH)
    assert "a project with other readers" in other.call("run", exit_code=1)
    assert Project(home.path).landing.days()[DAY].items == 1


def test_other_programs_variables_choose_no_store(home, monkeypatch):
    monkeypatch.setenv("S3_BUCKET", "theirs")
    monkeypatch.setenv("NEO4J_CONNECTION", f"neo4j://{HOST}:{free_port()}")
    said = home.call("doctor")
    assert f"lake          {home.path / 'data'}" in said
    assert "graph" not in said.replace(str(home.path), "")


def test_doctor_names_each_fault_and_goes_on(home):
    (home.path / "readers.yaml").write_text("readers:\n  - name: a\n  - nome: b\n")
    (home.path / "reference.yaml").write_text("[")
    said = home.call("doctor", exit_code=1)
    assert all(line in said for line in ("FAILED  readers", "FAILED  reference", "ok      lake"))


def test_dagsters_runs_can_be_kept_in_postgres(home, warehouse, monkeypatch):
    monkeypatch.setenv("TLDR_DAGSTER_STORAGE", "")  # so that it is put back
    home.configure(stores={"dagster": warehouse}).drop(DAY, OIL_CUT).call("run")
    with Database(warehouse).transaction() as cursor:
        assert cursor.execute("SELECT DISTINCT status FROM runs").fetchall() == [("SUCCESS",)]
        assert postgres.PASSWORD not in repr(cursor.execute("SELECT event FROM event_logs").fetchall())
    with dg.DagsterInstance.from_config(str(prepare_instance(home.path))) as instance:
        assert postgres.PASSWORD not in instance.info_str() + repr(instance.get_ref())
