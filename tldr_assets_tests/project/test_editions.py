import shutil
from datetime import date, datetime

import pytest

from tldr_assets import InputError
from tldr_assets.briefing.prose.article import Article
from tldr_assets.briefing.report.untold import turns_the_story
from tldr_assets.delivery.message import ranked
from tldr_assets.project import editions
from tldr_assets.project.delivering import deliver
from tldr_assets.project.folder import Project
from tldr_assets_tests.mailboxes import set_readers
from tldr_assets_tests.projects import FOOTBALL, MATCH, OIL, OIL_CUT, OIL_FIELD, Home

CUT_AGAIN = {"title": "OPEC cuts its crude oil production", "text": OIL_CUT["text"], "source": "Courier"}
CUT_UNDONE = {
    "title": "OPEC cancels cut in crude oil production",
    "text": "OPEC ministers cancelled the cut in crude oil production of two million barrels a day. Oil prices fell.",
}
PIPELINE = {
    "title": "Sudland pipeline blast halts crude oil exports",
    "text": "A blast on Sudland's main pipeline halted crude oil exports, and traders expect higher oil prices.",
}
STOCKS = {
    "title": "Crude oil stocks at Brindle terminal hit record",
    "text": "Crude oil stocks at the Brindle terminal reached 40 million barrels as refiners bought less oil.",
}


def send(home, day):
    """The edition that goes out on that morning, if any."""
    project = Project(home.path)
    if "sent" in {outcome.status for outcome in deliver(project, now=datetime.fromisoformat(f"{day}T07:00Z"))}:
        return editions.sent_edition(project, "desk", editions.sent_editions(project, "desk")[0].number)
    return None


def told(edition):
    return {entry.headline: (entry.status, entry.late_from) for entry in ranked(edition.report)}


@pytest.mark.parametrize(
    ("headline", "turns"),
    [("Orvo ships version 4", False), ("Orvo 4 withdrawn", True), ("Orvo 4 is not released", True), ("Orvo 5", True)],
)
def test_only_a_changed_fact_in_its_headline_reopens_a_story_of_the_same_day(headline, turns):
    sent = Article("Orvo 4 released", "Orvo released version 4 of its controller on Monday.")
    assert turns_the_story(Article(headline, "Customers queued from dawn."), [sent]) == turns


@pytest.fixture(scope="module")
def first_sent(tmp_path_factory):
    """Friday's edition went out, and the archive has a story from Wednesday."""
    home = Home.create(tmp_path_factory.mktemp("editions") / "project")
    home.drop("2026-03-04", STOCKS).drop("2026-03-06", OIL_CUT, MATCH).call("run")
    return home, send(home, "2026-03-06")


@pytest.fixture
def home(first_sent, tmp_path):
    return Home(shutil.copytree(first_sent[0].path, tmp_path / "project", copy_function=shutil.copy))


def test_a_new_reader_gets_the_latest_day_and_never_the_archive(first_sent, home):
    assert told(first_sent[1]) == {OIL_CUT["title"]: ("new", None)}
    assert OIL_CUT["title"] in (home.path / "data/editions/2026-03-06/desk.html").read_text()
    assert send(home, "2026-03-07") is None


def test_monday_has_the_weekend_and_late_items_and_a_sent_edition_stays_as_it_was(first_sent, home):
    set_readers(home, desk={"days": "mon-fri"})
    home.drop("2026-03-04", PIPELINE, name="late").drop("2026-03-07", OIL_FIELD)
    home.drop("2026-03-09", MATCH | {"title": "Rovers lead"}).call("run")
    assert send(home, "2026-03-08") is None

    monday = send(home, "2026-03-09")
    assert told(monday) == {PIPELINE["title"]: ("new", date(2026, 3, 4)), OIL_FIELD["title"]: ("new", None)}
    assert (monday.report.since, monday.report.funnel.items) == (date(2026, 3, 7), 3)
    assert sorted(monday.story_days.values()) == [date(2026, 3, 4), date(2026, 3, 7)]
    assert send(home, "2026-03-10") is None
    assert editions.sent_edition(Project(home.path), "desk", 1) == first_sent[1]


def test_a_regrouped_story_is_told_once_unless_what_joined_it_is_news(home):
    colour = CUT_AGAIN | {"text": f"{OIL_CUT['text']} Delegates met in a Vienna hotel through the night."}
    home.drop("2026-03-06", colour, OIL_FIELD, name="noon").call("run")
    noon = send(home, "2026-03-07")
    assert list(told(noon)) == [OIL_FIELD["title"]]
    assert noon.report.funnel.already_told == 1

    home.drop("2026-03-06", CUT_UNDONE, name="evening").call("run")
    assert home.load("report_entries", "2026-03-06", "2026-03-06").height == 2
    (update,) = ranked(send(home, "2026-03-08").report)
    assert (update.status, update.headline) == ("update", CUT_UNDONE["title"])
    assert [earlier.headline for earlier in update.timeline] == [OIL_CUT["title"]]


def test_a_late_copy_of_a_told_story_is_not_told_and_a_story_and_its_update_are_one_entry(home):
    shut = {
        "title": "Norland stops pumping crude oil from Skarv field",
        "text": "Norland halted crude oil production at the offshore Skarv field after a fire on 3 platforms.",
    }
    home.drop("2026-03-05", CUT_AGAIN).drop("2026-03-07", OIL_FIELD | {"url": "https://gazette.example/skarv"})
    home.drop("2026-03-08", shut).call("run")
    (entry,) = ranked(send(home, "2026-03-08").report)
    assert (entry.status, entry.headline) == ("new", shut["title"])
    assert [(each.headline, each.url) for each in entry.timeline] == [
        (OIL_FIELD["title"], "https://gazette.example/skarv")
    ]
    assert "../../reports/2026-03-07/desk.html#" in (home.path / "data/editions/2026-03-08/desk.html").read_text()


def test_rebuilding_past_days_for_a_new_request_or_importing_an_archive_sends_nothing(home):
    home.drop("2026-03-07", OIL_FIELD).call("run")
    assert send(home, "2026-03-07")
    home.ask(OIL, FOOTBALL).drop("2026-01-30", PIPELINE).call("run")
    home.call("run", "--from", "2026-03-06", "--to", "2026-03-07")
    assert MATCH["title"] in home.load("report_entries")["headline"]
    assert send(home, "2026-03-08") is None


def test_an_edition_waits_for_approval_which_lapses_if_it_changes(home):
    set_readers(home, desk={"approval": True})
    home.drop("2026-03-07", OIL_FIELD, PIPELINE).call("run")
    assert "needs approval" in home.call("deliver", "--now")
    seen = editions.pending_edition(Project(home.path), "desk").edition
    assert "Approved edition 2" in home.call("approve", "DESK", "--yes")

    home.call("curate", "drop", PIPELINE["title"])
    home.call("run")
    assert send(home, "2026-03-07") is None
    with pytest.raises(InputError, match="has changed"):
        editions.approve(Project(home.path), "desk", seen.token)
    home.call("approve", "--yes")
    assert list(told(send(home, "2026-03-08"))) == [OIL_FIELD["title"]]


def test_an_edition_without_stories_names_the_input_that_was_not_read_or_not_built(home):
    home.drop("2026-03-07", MATCH | {"title": "Rovers lead"})
    with (home.path / "data/inbox/2026-03-07.jsonl").open("a") as file:
        file.write("{broken\n")
    home.call("run")
    home.drop("2026-03-08", OIL_FIELD).call("collect")
    origins = [problem.origin for problem in send(home, "2026-03-09").report.problems]
    assert any("2026-03-07.jsonl" in origin for origin in origins) and "The items of 8 March" in origins
    assert editions.sent_editions(Project(home.path), "desk")[0].subject.startswith("Some input could not be read")


def test_a_story_pinned_after_its_day_was_covered_is_told_once(home):
    home.call("curate", "pin", MATCH["title"])
    home.call("curate", "pin", OIL_CUT["title"])
    home.drop("2026-03-07", OIL_FIELD).call("run")
    assert list(told(send(home, "2026-03-07"))) == [MATCH["title"], OIL_FIELD["title"]]
    assert send(home, "2026-03-08") is None


def test_changing_delivery_details_rebuilds_nothing(home):
    before = home.stale()
    set_readers(home, desk={"email": "a@example.org", "days": "mon", "hour": 9, "zone": "Asia/Tokyo", "approval": True})
    assert home.configure(delivery={"atom": True, "late_days": 3}).stale() == before
