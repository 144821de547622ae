import json

import polars as pl
import pytest

from tldr_assets.project.folder import Project
from tldr_assets.project.search import Searcher, search
from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD


def hits(home, *arguments):
    return [json.loads(line) for line in home.call("search", "--json", *arguments).splitlines()]


def test_the_command_shows_what_python_finds(built_demo):
    found = search("dock workers walk out", limit=3, home=built_demo.path)
    shown = built_demo.call("search", "-n3", "dock", "workers", "walk", "out")
    assert found.height == 3
    assert all("Averil" in title and title in shown for title in found["title"])
    assert [hit["content_id"] for hit in hits(built_demo, "-n3", "dock workers walk out")] == [*found["content_id"]]


def test_days_and_sources_narrow_a_search(built_demo):
    found = hits(built_demo, "port strike", "--from", "2026-03-04", "--to", "2026-3-4", "--source", "halvern WIRE")
    assert {(hit["day"], hit["source"]) for hit in found} == {("2026-03-04", "Halvern Wire")}
    assert "No articles are stored for those days" in built_demo.call("search", "port", "--to", "1999-01-01")


def test_more_like_this_takes_an_id_or_a_url(built_demo):
    [example] = hits(built_demo, "-n1", "dockers vote to end strike")
    alike = hits(built_demo, "-n2", "--like", example["content_id"])
    assert alike == hits(built_demo, "-n2", "--like", example["url"])
    assert ["strike" in hit["title"] and hit["title"] != example["title"] for hit in alike] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" "], "Give either some text"),
        (["oil", "--like", "x"], "Give either some text"),
        (["oil " * 3000], "at most 10,000 characters"),
        (["--like", "nothing"], "No stored article has the id or URL 'nothing'"),
        (["oil", "--source", "Halvern"], "Try Halvern Business Daily, Halvern Wire."),
        (["oil", "--from", "soon"], "is not a day"),
    ],
)
def test_a_search_that_makes_no_sense_says_why(built_demo, arguments, message):
    assert message in built_demo.call("search", *arguments, exit_code=1)


def test_every_article_can_be_looked_up(built_demo):
    searcher, content = Searcher(Project(built_demo.path)), built_demo.load("content")
    assert [searcher.article(key) for key in content["content_id"]] == content.to_dicts()
    assert sorted(searcher.sources()) == content.select(pl.col("source").unique().sort())["source"].to_list()


def test_a_searcher_that_is_kept_notices_new_and_rebuilt_days(home):
    searcher = Searcher(Project(home.path))
    assert searcher.search("oil").is_empty()
    home.drop("2025-03-10", OIL_CUT).call("run")
    assert searcher.search("oil")["title"].to_list() == [OIL_CUT["title"]]
    home.drop("2025-03-10", OIL_FIELD, name="late").drop("2025-03-11", MATCH).call("run")
    assert searcher.article(searcher.search("Skarv")["content_id"][0])["text"] == OIL_FIELD["text"]
    assert searcher.search("soccer")["title"][0] == MATCH["title"]
