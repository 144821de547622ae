import uuid

import polars as pl
import pytest

from tldr_assets import tables
from tldr_assets.project.folder import Project
from tldr_assets.project.releases import publish
from tldr_assets_tests.releases import FEB, JAN, MAR, RANKED, RANKS, edition
from tldr_assets_tests.servers import HOST, free_port, postgres


@pytest.fixture(autouse=True)
def declared(monkeypatch):
    monkeypatch.setitem(tables.every_release(), RANKED.name, RANKED)
    monkeypatch.setitem(tables.catalogue(), RANKS.name, RANKS)


@pytest.mark.parametrize("place", ["lake", "warehouse", "mariadb"])
def test_versions_are_listed_rolled_back_pruned_and_read(home, server, place):
    if place == "warehouse":
        home.configure(warehouse=postgres.new_database(server("postgres")))
    if place == "mariadb":
        home.configure(releases={"url": f"{server('mariadb')}/test_{uuid.uuid4().hex}"})
    assert "Nothing has been published yet" in home.call("releases", "list")
    for day in (JAN, FEB, MAR):
        publish(Project(home.path), RANKED, day, edition(day.month))
    assert (home.path / "data/releases").exists() == (place == "lake")
    assert home.load("ranks")["mark"].unique().to_list() == [3]

    assert "2025-02-01 version of ranked is live" in home.call("releases", "rollback", "ranked")
    assert "Nothing to remove" in home.call("releases", "prune")
    assert home.call("releases", "prune", "--keep", 1) == "Removed the 2025-01-01 version of ranked.\n"
    listed = [line.partition(" 102 rows in 2 tables")[0].split() for line in home.call("releases", "list").splitlines()]
    assert listed == [["ranked"], ["2025-03-01"], ["2025-02-01", "live"]]
    home.call("export", "ranks", home.path / "ranks.parquet")
    assert pl.read_parquet(home.path / "ranks.parquet")["mark"].to_list() == [2] * 100
    home.call("releases", "rollback", "ranked", "--to", MAR)
    assert home.load("ranks")["mark"][0] == 3


def test_an_unknown_release_lists_those_that_exist(home):
    assert "ranked" in home.call("releases", "rollback", "rnaked", exit_code=1).partition("The releases are")[2]


def test_doctor_tries_the_release_database_and_the_search_server(home, server):
    search = {"url": f"http://admin:hunter2@{HOST}:{free_port()}"}
    said = home.configure(releases={"url": f"{server('mariadb')}/doctor"}, search=search).call("doctor", exit_code=1)
    assert "MySQL at" in said
    assert "tldr-assets: the server doesn't answer" in " ".join(said.split())
    assert "hunter2" not in said


def test_releases_follow_from_the_lake_to_a_server_and_are_named_when_left_on_one(home, server):
    for day in (JAN, FEB):
        publish(Project(home.path), RANKED, day, edition(day.month))
    home.call("releases", "rollback", "ranked")
    home.configure(warehouse=(first := postgres.new_database(server("postgres"))))
    assert "last published to the lake" in home.call("export", "ranks", home.path / "ranks.csv", exit_code=1)
    assert "Copied the release ranked" in home.call("run")
    assert home.load("ranks").equals(RANKS.conform(edition(1)[RANKS]))
    assert "2025-02-01" in home.call("releases", "list")
    assert "ranked" not in home.call("run")

    home.configure(warehouse=postgres.new_database(server("postgres")))
    for said in (
        home.call("run"),
        home.call("releases", "list"),
        home.call("releases", "rollback", "ranked", exit_code=1),
    ):
        assert f"{first.rpartition('/')[2]}, which the settings no longer choose" in said
        assert postgres.PASSWORD not in said
    home.call("adopt", "--yes")
    assert "ranked" not in home.call("run")
