"""Edits, explanations and timelines, on one small project."""

import json
import shutil
from datetime import date

import pytest

from tldr_assets.errors import InputError, NotFoundError
from tldr_assets.project import curation
from tldr_assets.project.folder import Project
from tldr_assets.project.timeline import timeline
from tldr_assets.project.why import explain
from tldr_assets_tests.projects import FOOTBALL, MATCH, OIL, OIL_CUT, OIL_FIELD, Home

FIRST, SECOND, THIRD, MUCH_LATER = (date(2025, 3, day) for day in (1, 2, 3, 28))
CUT = OIL_CUT | {"url": "https://gazette.example/opec?id=7", "source": "Gazette"}
ECHO = {
    "title": "Ministers of OPEC agree a crude oil cut",
    "text": "OPEC ministers agreed a cut in crude oil production of two million barrels a day, lifting oil prices.",
    "source": "Post",
}
SEQUEL = {"title": "OPEC deepens its crude oil cut", "text": OIL_CUT["text"].replace("two", "three")}
SPONSORED = {"title": "Sponsored: Vantis", "text": "Vantis Brokers lets you bet on crude oil prices and production."}
OPERA = {"title": "Opera house names a conductor", "text": "The opera house named a new chief conductor on Friday."}
FILLER = [
    {"text": f"The price of {goods} rose in the markets, traders said."}
    for goods in ("wheat", "tin", "gold", "wool", "tea", "rice", "steel", "coal", "salt", "cocoa", "zinc")
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.create(tmp_path_factory.mktemp("desk"))
    readers = [{"name": "desk", "requests": [FOOTBALL, OIL | {"exclude": ["sponsored"]}]}]
    readers.append({"name": "fan", "requests": [FOOTBALL]})
    (home.path / "readers.yaml").write_text(json.dumps({"readers": readers}))
    home.configure(map={"min_articles": 10_000})
    home.drop(FIRST, CUT, ECHO, OIL_FIELD, MATCH, SPONSORED, OPERA, *FILLER)
    home.drop(SECOND, OIL_CUT | {"title": "OPEC cuts crude oil output", "source": "Wire"})
    home.drop(THIRD, SEQUEL).drop(MUCH_LATER, MATCH | {"title": "Rovers win again"})
    (home.path / "data/inbox/broken.jsonl").write_text(
        '{"title": "Harbour dredged", "url": "https://x.example/dredge"\n'
    )
    home.call("run")
    return home


@pytest.fixture
def home(built, tmp_path):
    return Home(shutil.copytree(built.path, tmp_path / "copy", copy_function=shutil.copy))


def entries(home, day, reader="desk"):
    document = json.loads(home.report(day, f"{reader}.json").read_text())
    return sorted(
        (entry for part in document["sections"] for entry in part["entries"]), key=lambda entry: entry["rank"]
    )


def why(home, article, **given):
    return explain(Project(home.path), article, **{"reader": "desk"} | given)[0]


def test_one_article_of_a_story_is_shown_and_the_other_merged_into_it(built):
    found = {each.verdict: each for each in (why(built, CUT["title"]), why(built, ECHO["title"]))}
    assert found["merged"].entry == found["shown"].entry
    assert found["shown"].entry.content_id == found["shown"].article.content_id


@pytest.mark.parametrize(
    "citation",
    [
        "http://www.gazette.example/opec/?id=7&utm_source=mail",
        "gazette.example/opec?id=7",
        "cuts  CRUDE oil production",
    ],
)
def test_an_article_is_found_as_people_cite_it(built, citation):
    assert why(built, citation).article.url == CUT["url"]


@pytest.mark.parametrize(
    ("citation", "verdict", "words"),
    [
        ("https://gazette.example/opec?id=8", "never_collected", "Never collected"),
        ("Moon (made of cheese", "never_collected", "Never collected"),
        ("https://elsewhere.example/dredge", "never_collected", "Never collected"),
        ("https://x.example/dredge", "refused", "broken.jsonl, line 1"),
        ("harbour dredged", "refused", "broken.jsonl, line 1"),
        (SPONSORED["title"], "excluded", "has the excluded “sponsored”"),
        ("the price of wool rose", "below_cut", "Below the cut for"),
        ("OPEC cuts crude oil output", "already_told", "Already told on 2025-03-01"),
        (SEQUEL["title"], "shown", "UPDATE, in full) under Oil"),
    ],
)
def test_each_fate_is_named(built, citation, verdict, words):
    assert why(built, citation).verdict == verdict
    assert words in built.call("why", citation, "--reader", "DESK")


def test_an_article_outside_the_ten_best_gets_its_shortfall(built):
    found = why(built, OPERA["title"])
    stored = built.load("matches", FIRST, FIRST).filter(reader="desk", request="Oil")
    assert found.article.content_id not in stored["content_id"]
    (oil,) = (score for score in found.scores if score.request == "Oil")
    assert oil.margin < stored["margin"].min()
    assert oil.score - oil.margin == pytest.approx(stored["score"][0] - stored["margin"][0], abs=1e-3)


def test_what_is_collected_but_not_built_or_forgotten_is_named_so(home):
    home.drop(date(2025, 3, 29), {"title": "Late news", "text": "It came late."}).call("collect")
    assert why(home, "late news").verdict == "not_built"
    home.call("forget", CUT["url"])
    assert why(home, CUT["url"]).verdict == why(home, CUT["title"].upper()).verdict == "forgotten"


def test_a_timeline_runs_both_ways_and_shows_what_the_reader_was_told(built):
    (story_id,) = built.load("stories", SECOND, SECOND)["story_id"]
    moments = timeline(Project(built.path), SECOND, story_id, reader="desk")
    assert [(each.day, each.status, len(each.articles)) for each in moments] == [
        (FIRST, "new", 2),
        (SECOND, None, 1),
        (THIRD, "update", 1),
    ]
    assert "three million" in built.call("timeline", ECHO["title"], "--reader", "desk")
    assert [step["day"] for step in entries(built, THIRD)[0]["timeline"]] == [str(FIRST)]


def test_edits_show_in_every_format_and_undoing_them_restores_the_report(home):
    before = home.report(FIRST).read_bytes(), home.report(FIRST, "fan.html").read_bytes()
    edits = [("pin", OPERA["title"]), ("drop", OIL_FIELD["title"]), ("annotate", MATCH["title"], "Ask <Vane>")]
    for edit in edits:
        home.call("curate", *edit, "--reader", "desk")
    home.call("curate", "split", ECHO["title"])
    assert why(home, OPERA["title"]).stale
    assert len(home.call("curate", "list").splitlines()) == 4
    home.call("run")

    shown = {entry["headline"]: entry for entry in entries(home, FIRST)}
    assert next(iter(shown)) == OPERA["title"]
    assert shown.keys() == {each["title"] for each in (OPERA, CUT, ECHO, MATCH)}
    assert (shown[MATCH["title"]]["notes"], shown[ECHO["title"]]["split"]) == (["Ask <Vane>"], True)
    for name, note in (("desk.html", "Ask &lt;Vane&gt;"), ("desk.md", r"Ask \<Vane\>")):
        text = home.report(FIRST, name).read_text()
        assert all(part in text for part in (note, "PINNED", "1 story dropped by an analyst", "set this apart"))
        assert "already told" not in text
    assert "Vane" not in home.report(FIRST, "fan.html").read_text()
    assert why(home, OIL_FIELD["title"]).verdict == "dropped"

    for action, article, *_ in [*edits, ("split", ECHO["title"])]:
        home.call("curate", "undo", action, article, "--reader", "desk")
    home.call("run")
    assert (home.report(FIRST).read_bytes(), home.report(FIRST, "fan.html").read_bytes()) == before


def test_a_note_makes_one_report_stale_and_a_drop_only_the_days_that_recall_it(home):
    curation.annotate(Project(home.path), MATCH["title"], "Derby", reader="desk")
    assert home.stale().keys() == {str(FIRST)}
    assert "report_entries" not in home.stale()[str(FIRST)]
    curation.drop(Project(home.path), CUT["url"], reader="desk")
    assert home.stale().keys() == {str(FIRST), str(SECOND), str(THIRD)}
    assert not {"stories", "matches"} & set().union(*home.stale().values())


def test_a_dropped_storys_reprint_stays_out_and_its_sequel_is_new(home):
    curation.drop(Project(home.path), CUT["url"], reader="desk")
    shutil.rmtree(home.path / "data/tables")
    home.drop(FIRST, *(ECHO | {"title": f"OPEC agrees crude oil cut, take {n}"} for n in range(3)), name="more")
    home.call("run")
    assert not any("OPEC" in entry["headline"] for entry in entries(home, FIRST))
    assert entries(home, SECOND) == []
    assert why(home, "OPEC cuts crude oil output").edit.day == FIRST
    assert [(entry["status"], entry["timeline"]) for entry in entries(home, THIRD)] == [("new", [])]


def test_the_latest_ruling_on_a_story_stands_whichever_article_it_names(home):
    project = Project(home.path)
    curation.drop(project, CUT["url"], reader="desk")
    pinned = curation.pin(project, ECHO["title"], reader="desk")
    assert (curation.list_edits(project), pinned.text) == ([pinned], "Oil")
    assert curation.undo(project, "pin", CUT["url"], reader="desk") == [pinned]
    assert curation.list_edits(project) == []


@pytest.mark.parametrize(
    ("edit", "error", "words"),
    [
        (lambda project: curation.drop(project, "Moon", reader="desk"), NotFoundError, "No built article"),
        (lambda project: curation.drop(project, " ", reader="desk"), InputError, "Name an article"),
        (lambda project: curation.drop(project, "crude oil", reader="desk", day=FIRST), InputError, "fits 3 articles"),
        (lambda project: curation.drop(project, OPERA["title"]), NotFoundError, "desk, fan"),
        (lambda project: curation.pin(project, "Opera", reader="fan", request="Oil"), NotFoundError, "Football"),
        (lambda project: curation.annotate(project, "Opera", "Hm", reader="fan"), InputError, "pin it first"),
        (lambda project: curation.annotate(project, "Rovers", " ", reader="fan"), InputError, "A note has"),
        (lambda project: curation.split(project, "Opera"), InputError, "whole story"),
        (lambda project: curation.split(project, [ECHO["title"], "Opera"]), InputError, "not in one story"),
        (lambda project: curation.undo(project, "pin", "Opera", reader="fan"), NotFoundError, "no `pin` to undo"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why_and_records_nothing(built, edit, error, words):
    with pytest.raises(error, match=words):
        edit(Project(built.path))
    assert curation.list_edits(Project(built.path)) == []
