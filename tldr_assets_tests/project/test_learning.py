"""Ratings, keys and backtests on one small built project."""

import shutil
from datetime import date, datetime, time

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tldr_assets.errors import NotFoundError
from tldr_assets.project.backtest import backtest
from tldr_assets.project.build import Build
from tldr_assets.project.evaluation import Key, add_keys, evaluate
from tldr_assets.project.feedback import Feedback, add_feedback, rate, read_feedback
from tldr_assets.project.folder import Project
from tldr_assets.project.matching import match_stored_day
from tldr_assets.project.ratings import ratings_of
from tldr_assets.settings.readers import Request
from tldr_assets.tables.matching import REQUESTS
from tldr_assets_tests.projects import FOOTBALL, MATCH, OIL, OIL_CUT, OIL_FIELD, Home

FIRST, LATER = date(2025, 3, 3), date(2025, 3, 13)  # further apart than the look-back
LINK = "https://news.example/skarv"
MORE_SKARV = {
    "title": "Skarv field pumps more crude oil",
    "text": "Norland raised crude oil production at the offshore Skarv field.",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.create(tmp_path_factory.mktemp("learning") / "project")
    home.drop(FIRST, OIL_CUT | {"id": "cut"}, OIL_FIELD | {"url": LINK}, MATCH).drop(
        LATER, MORE_SKARV, MATCH | {"id": "again"}
    )
    home.call("run")
    return home


@pytest.fixture
def home(built, tmp_path):
    return Home(shutil.copytree(built.path, tmp_path / "copy"))


def give(home, kind, day=FIRST):
    return add_feedback(
        Project(home.path), [Feedback(kind=kind, article=LINK, given_at=datetime.combine(day, time(9)))]
    )


def skarv_margin(home):
    return match_stored_day(Build(Project(home.path)), LATER)["margin"].max()


def test_a_rating_counts_beyond_the_look_back_and_only_after_the_day_it_was_given(home):
    unrated = skarv_margin(home)
    give(home, "useful", LATER)
    assert (home.stale(), skarv_margin(home)) == ({}, unrated)
    give(home, "not_relevant")
    assert list(home.stale()) == [str(LATER)]
    home.call("run")
    assert home.load("matches", LATER)["margin"].max() == skarv_margin(home) < unrated - 0.1
    assert home.stale() == {}


def test_a_click_teaches_less_than_a_rating_and_never_replaces_one(home):
    unrated = skarv_margin(home)
    give(home, "click")
    clicked = skarv_margin(home)
    give(home, "useful", date(2025, 3, 4))
    rated = skarv_margin(home)
    give(home, "click", date(2025, 3, 5))
    assert unrated < clicked < rated == skarv_margin(home)


@pytest.mark.parametrize(
    ("edited", "counts"),
    [
        (OIL | {"text": "The market for petroleum."}, True),
        (OIL | {"title": "Crude"}, True),
        (FOOTBALL, False),
    ],
)
def test_ratings_follow_an_edited_request_but_not_to_another_subject(home, edited, counts):
    give(home, "useful")
    requests = (
        REQUESTS.empty()
        .clear(1)
        .with_columns(reader=pl.lit("desk"), request=pl.lit(edited["title"]), text=pl.lit(edited["text"]))
    )
    assert (
        ratings_of(Build(Project(home.path))).for_day(LATER, requests)["request"].to_list()
        == [edited["title"]] * counts
    )


def test_ratings_are_read_anew_by_another_model(home):
    give(home, "useful")
    sizes = []
    for embeddings in ({}, {"method": "tfidf"}):
        project = Project(home.configure(embeddings=embeddings).path)
        ratings = ratings_of(Build(project)).for_day(LATER, home.load("requests", LATER))
        sizes.append(len(ratings["vector"][0]))
        assert sizes[-1] == project.encoder.encode(["oil"]).shape[1]
    assert sizes[0] != sizes[1]


def test_a_rating_is_kept_once_but_a_change_of_mind_is_recorded(home):
    project = Project(home.path)
    kinds = ["useful", "useful", "not_relevant", "useful"]
    assert [rate(project, "cut", kind) for kind in kinds] == [True, False, True, True]
    assert "Already on record" in home.call("rate", "opec cuts", "Useful")
    with pytest.raises(NotFoundError, match="No article"):
        rate(project, "No such title", "useful")


def test_imported_feedback_may_be_unlinked_and_teaches_nothing(home):
    imported = [Feedback(score=0.9, given_at=datetime.combine(FIRST, time(9)))]
    first, again = (add_feedback(Project(home.path), imported, keep_unlinked=True) for _ in range(2))
    assert (first.new, first.unlinked, again.new, home.stale()) == (1, 1, 0, {})


def test_a_file_of_ratings_names_its_bad_rows_and_keeps_the_good(home, tmp_path):
    file = tmp_path / "ratings.csv"
    file.write_text(
        "Title;URL;Score;Rating;Rated on\n"
        ";http://www.news.example/skarv/?utm_source=mail;1,4;Not Relevant;14.03.2025\n"
        f"{OIL_CUT['title'].upper()};;0,9;already knew;\n"
        f"{MATCH['title']};;0,9;;\n"
        f"{MATCH['title']};;;splendid;\n"
        "No such title;;;useful;\n"
    )
    printed = home.call("rate", "--file", file, exit_code=1)
    assert "Added 2 ratings." in printed
    assert "“splendid” is not one of" in printed
    assert "line 6: No article" in printed
    assert [entry["kind"] for entry in read_feedback(Project(home.path))] == ["not_relevant", "already_knew"]
    assert "2 already on record" in home.call("rate", "--file", file, exit_code=1)


def test_an_exports_own_scores_are_not_taken_for_ratings(home, tmp_path):
    home.call("export", "report_entries", file := tmp_path / "entries.csv")
    assert "Add a column named `rating`" in home.call("rate", "--file", file, exit_code=1)
    assert not read_feedback(Project(home.path))


def test_without_keys_no_day_is_evaluated(built):
    assert built.load("evaluation").is_empty()
    assert all("evaluation" not in {key.path[-1] for key in run.asset_selection} for run in built.runs())
    assert "No key names" in built.call("evaluate", exit_code=1)


def test_keys_wait_for_their_article_and_the_measures_reach_dagster(home):
    project = Project(home.path)
    keys = [
        Key(request="oil", article="cut"),
        Key(request="Oil", article=MATCH["title"], day=FIRST),
        Key(request="Oil", article="soon"),
    ]
    assert [add_keys(project, keys).new for _ in range(2)] == [3, 0]
    assert home.stale() == {str(day): {"evaluation"} for day in (FIRST, LATER)}
    result = evaluate(project)
    assert result.days["day", "found", "extra", "missed"].rows() == [(FIRST, 1, 1, 1)]
    assert [key["article"] for key in result.unused] == ["soon"]
    assert "0.500" in home.call("evaluate")

    event = home.materialize(FIRST, "evaluation").asset_materializations_for_node("evaluation")[0]
    assert event.metadata["f1"].value == 0.5
    assert_frame_equal(home.load("evaluation"), result.days)
    home.drop(LATER, OIL_CUT | {"id": "soon"}, name="late").call("run")
    assert evaluate(project).unused == []


def test_an_unchanged_request_gains_and_loses_nothing(built):
    result = backtest(Project(built.path), Request(**OIL))
    assert (result.is_new, result.gained, result.lost) == (False, (), ())
    assert len(result.kept) == built.load("report_entries").height > 0


def test_a_backtest_changes_nothing_and_foretells_the_rebuilt_entries(home):
    def files():
        return {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file()}

    def told():
        return set(home.load("report_entries")["day", "story_id"].rows())

    give(home, "useful")
    edited = {"title": "Oil", "text": FOOTBALL["text"], "exclude": ["OPEC"]}
    stored, before = files(), told()
    result = backtest(Project(home.path), Request(**edited))
    assert "Lost" in home.call("backtest", "--request", "oil", "--exclude", "OPEC")
    assert files() == stored
    home.ask(edited).call("run", "--from", FIRST)
    assert {(entry.day, entry.story_id) for entry in result.gained} == told() - before != set()
    assert {(entry.day, entry.story_id) for entry in result.lost} == before - told() != set()
