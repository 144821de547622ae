import bz2
import shutil

import dagster as dg
import polars as pl
import pytest

from tldr_assets.pipeline.gaps import build_example
from tldr_assets.project.folder import Project
from tldr_assets_tests.projects import Home
from tldr_assets_tests.wikis import APR, AWKWARD, JAN, dump_options, pages


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.create(tmp_path_factory.mktemp("gaps") / "project")
    home.call("gaps", "en", "sw", *dump_options(home.path.parent))
    return home


@pytest.fixture
def ranked(built, tmp_path):
    return Home(shutil.copytree(built.path, tmp_path / "copy"))


def pairs(home):
    codes = dict(home.load("language").rows())
    return {(codes[source], codes[target]): day for source, target, day, *_ in home.load("language_pair").rows()}


def test_the_tsv_has_exactly_the_missing_articles_best_first(built, tmp_path):
    printed = built.call("gaps", "EN", "swwiki", "--out", out := tmp_path / "scores.tsv.bz2", "--limit", 1000)
    scores = pl.read_csv(bz2.decompress(out.read_bytes()), separator="\t")
    has = {wiki: set(pages(seed=1).filter(wiki=wiki)["item"]) for wiki in ("en", "sw")}
    assert scores.columns == ["wikidata_id", "normalized_rank"]
    assert sorted(scores["wikidata_id"]) == sorted(f"Q{item}" for item in has["en"] - has["sw"] - {5, 6})
    assert scores["normalized_rank"].is_sorted(descending=True)
    assert all(title in printed for title in AWKWARD.values())
    assert [run.tags["dagster/partition"] for run in built.runs()] == ["2025-01-01|en to sw"]


def test_each_pair_keeps_the_others_and_needs_no_dump_again(ranked, tmp_path):
    before = ranked.load("normalized_rank")
    ranked.call("gaps", "de", "zh-min-nan")
    ranked.call("gaps", "en", "fr", *dump_options(tmp_path, APR))
    assert pairs(ranked) == {("en", "sw"): JAN, ("de", "zh-min-nan"): JAN, ("en", "fr"): APR}
    assert ranked.load("normalized_rank").filter(target_id=before["target_id"][0]).equals(before)
    assert ranked.call("gaps", "en", "sw", "--limit", 1000).count(" Q") == before.height


def test_older_dumps_are_ranked_but_do_not_go_live(ranked, tmp_path):
    printed = ranked.call("gaps", "en", "fr", *dump_options(tmp_path, JAN.replace(year=2020)))
    assert "fr lacks" in printed
    assert "releases rollback gaps --to 2020-01-01" in printed
    assert pairs(ranked) == {("en", "sw"): JAN}


@pytest.mark.parametrize("cut", [1, 3], ids=["sitelinks", "pageviews"])
def test_a_truncated_dump_is_named_and_the_live_release_stays(ranked, tmp_path, cut):
    before, options = ranked.load("normalized_rank"), dump_options(tmp_path, rows=pages(seed=9))
    options[cut].write_bytes(options[cut].read_bytes()[:-30])
    assert f"{options[cut]} is truncated" in ranked.call("gaps", "en", "sw", *options, exit_code=1)
    assert ranked.load("normalized_rank").equals(before)


def test_a_model_that_fails_its_check_is_not_released(ranked, tmp_path):
    noise = pages().with_columns(pl.when(pl.col("wiki") == "sw").then(pl.col("views").shuffle(0)).otherwise("views"))
    assert "was not released" in ranked.call("gaps", "en", "sw", *dump_options(tmp_path, APR, noise), exit_code=1)
    assert pairs(ranked) == {("en", "sw"): JAN}
    with dg.DagsterInstance.from_config(str(ranked.path / "data" / "dagster")) as instance:
        checks = instance.all_logs(ranked.runs()[-1].run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    assert [entry.dagster_event.event_specific_data.passed for entry in checks] == [False]


def test_an_unknown_language_or_pair_lists_what_exists(ranked, home):
    assert "no xx Wikipedia. It has: de, en, fr, sw, zh-min-nan." in ranked.call("gaps", "en", "xx", exit_code=1)
    shutil.rmtree(ranked.path / "data" / "cache")
    assert "The pairs are: en to sw." in ranked.call("gaps", "en", "fr", exit_code=1)
    assert "--sitelinks FILE" in home.call("gaps", "en", "sw", exit_code=1)
    assert "does not exist" in home.call("gaps", "en", "sw", "--sitelinks", "a", "--pageviews", "b", exit_code=1)


def test_a_readers_requests_choose_the_articles(built):
    lines = built.call("gaps", "en", "sw", "--reader", "Desk", "--limit", 3).splitlines()[2:]
    assert ["Oil industry" in line and "(Oil)" in line for line in lines] == [True] * 3


def test_the_example_says_that_it_is_one_and_gives_way_to_real_dumps(home, tmp_path):
    pair = build_example(Project(home.path))
    assert "A made-up example" in home.call("gaps", pair.source, pair.target)
    home.call("gaps", "en", "fr", *dump_options(tmp_path))
    assert pairs(home) == {("en", "fr"): JAN}
