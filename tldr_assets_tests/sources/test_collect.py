import json
import shutil
from datetime import UTC, date, datetime, timedelta
from itertools import count, permutations
from zoneinfo import ZoneInfo

import pytest

from tldr_assets.briefing.clean import clean_articles
from tldr_assets.settings.intake import IntakeSettings
from tldr_assets.sources import lander
from tldr_assets.sources.collect import collect
from tldr_assets.sources.landing import Landing
from tldr_assets.stores.files import LocalFiles

NOW = datetime(2026, 3, 10, 8, tzinfo=UTC)
LONG = " ".join(f"The {thing} at the harbour was inspected." for thing in "abcdefgh")


class Project:
    def __init__(self, home, files=LocalFiles):
        self.home, self.inbox = home, home / "data/inbox"
        self.landing = Landing(files(home / "lake"))

    def drop(self, name, *rows):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
        return self

    def collect(self, days_later=0, **settings):
        now = NOW + timedelta(days_later)
        return collect(self.home, self.landing, IntakeSettings(**settings), ZoneInfo("UTC"), now)

    def content(self):
        return clean_articles(self.landing.read(self.landing.days()))

    def refusals(self):
        return self.landing.refusals(self.landing.days()).select("day", "origin", "place").rows()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "home")


def item(title, day=1, **fields):
    return {"title": title, "date": f"2026-03-{day:02}"} | fields


def test_days_are_in_calendar_order(project):
    project.drop("a.jsonl", {"title": "B", "date": "2025-10-02"}, {"title": "A", "date": "2025-9-28"}).collect()
    assert list(project.landing.days()) == [date(2025, 9, 28), date(2025, 10, 2)]


def test_hidden_lock_and_partial_files_are_ignored(project):
    for name in [".a.jsonl", "~$a.csv", "a.jsonl.part", "a.csv.crdownload", ".git/a.jsonl", "deep/er/a.jsonl"]:
        project.drop(name, item(name))
    assert not project.collect().refused
    assert project.content()["title"].to_list() == ["deep/er/a.jsonl"]


@pytest.mark.parametrize("change", ["nothing", "touch", "rename", "remove", "copy project", "lose caches"])
def test_collecting_again_lands_nothing_and_changes_no_version(project, tmp_path, change):
    project.drop("a.jsonl", item("Dated"), {"title": "Undated"}, "broken", {"title": "Early", "date": "2026-03-12"})
    project.collect()
    before, file = project.landing.days(), project.inbox / "a.jsonl"
    match change:
        case "touch":
            file.touch()
        case "rename":
            file.rename(project.inbox / "b.jsonl")
        case "remove":
            file.unlink()
        case "copy project":
            project = Project(shutil.copytree(project.home, tmp_path / "copy"))
        case "lose caches":
            shutil.rmtree(project.home / "lake/landing/index")
            (project.home / "lake/landing/inbox.json").unlink()
    again = project.collect(days_later=5)
    assert (again.new, again.revised, len(again.refused)) == (0, 0, change != "remove")
    assert project.landing.days() == before
    assert len(project.refusals()) == 1


def test_appending_lands_only_the_new_and_leaves_other_days_alone(project):
    project.drop("a.jsonl", item("A"), "broken").collect()
    before = project.landing.days()
    assert project.drop("a.jsonl", item("A"), "broken", item("B", 2)).collect().new == 1
    assert project.landing.days().items() > before.items()


def test_an_edit_is_a_revision_on_the_first_day(project):
    project.drop("a.jsonl", item("Port reopns", 1, url="http://www.example.org/port/?utm_source=x")).collect()
    collected = project.drop("b.jsonl", item("Port reopens", 2, url="https://example.org/port")).collect()
    assert (collected.new, collected.revised) == (0, 1)
    assert project.content().select("day", "title", "revisions").rows() == [(date(2026, 3, 1), "Port reopens", 2)]


@pytest.mark.parametrize(
    ("first", "second", "items"),
    [
        (item("Oil rises 2%", id=1), item("Oil falls 2%", id=1), 2),
        (item("Talks with Iran go on", id=1), item("Talks with Iraq go on", id=1), 2),
        (item("Norland beats Sudland", id=1), item("Sudland beats Norland", id=1), 2),
        (item("Index closes at 410", 1, id="daily-close"), item("Index closes at 415", 2, id="daily-close"), 2),
        (item("Close 410", 1, url="x.org/c", text=LONG), item("Close 415", 2, url="x.org/c", text=LONG), 2),
        (item("Port reopens", id=1), item("Port reopens", id=2), 2),
        (item("Port reopens", source="Post"), item("Port reopens", source="Herald"), 2),
        (item("Port reopens", url="x.org/latest"), item("Mayor resigns", url="x.org/latest"), 2),
        (item("Port reopens"), item("Port reopens"), 1),
        (item("Storm kills 12 in the north", url="x.org/s"), item("Storm kills 15 in the north", url="x.org/s"), 1),
        (item("Port", 1, id=7, text=LONG), item("Port", 2, id=7, text=f"{LONG} It has now reopened."), 1),
        (item("Port", url="x.org/p"), item("Port", url="x.org/p", text=LONG), 1),
    ],
)
@pytest.mark.parametrize("together", [True, False])
def test_a_reused_key_is_a_revision_only_of_much_the_same_item(project, first, second, items, together):
    project.drop("a.jsonl", first)
    if not together:
        project.collect()
    project.drop("b.jsonl", second).collect()
    assert project.content().height == items


@pytest.mark.parametrize("batch_chars", [1, lander.BATCH_CHARS])
def test_within_one_file_different_text_means_different_items(project, monkeypatch, batch_chars):
    monkeypatch.setattr(lander, "BATCH_CHARS", batch_chars)
    rows = [item(f"The port reopens at {hour}", url="x.org/p") for hour in (8, 9, 10)]
    assert project.drop("a.jsonl", *rows[:2], rows[0]).collect().new == 2
    assert project.drop("a.jsonl", *rows).collect().new == 1


def test_the_order_of_unrelated_files_changes_nothing(tmp_path):
    files = {"a": item("Oil rises", id=1), "b": item("Gold falls", id=1), "c": item("Oil rises", id=2)}
    results = []
    for order in permutations(files):
        project = Project(tmp_path / "".join(order))
        for later, name in enumerate(order):
            project.drop(f"{name}.jsonl", files[name]).collect(later)
        results.append((project.landing.days(), project.content().rows()))
    assert all(result == results[0] for result in results)


def test_a_refusal_counts_beside_its_neighbours_until_the_file_is_fixed(project, tmp_path):
    collected = project.drop("a.jsonl", "top", item("A", 1), item("B", 2), "end").collect()
    assert str(collected.refused[0]) == "data/inbox/a.jsonl, line 1: is not valid JSON: expecting value at column 1"
    assert [(day.day, place) for day, _, place in project.refusals()] == [(1, "line 1"), (2, "line 4")]
    assert not project.drop("a.jsonl", item("A", 1), item("B", 2)).collect().refused
    clean = Project(tmp_path / "clean").drop("a.jsonl", item("A", 1), item("B", 2))
    clean.collect()
    assert (project.refusals(), project.landing.days()) == ([], clean.landing.days())


def test_a_refused_file_shows_on_the_newest_day_and_stays_there_until_taken_away(project):
    assert project.drop("notes.docx", "x").collect().refused
    project.drop("a.jsonl", item("A", 1), item("B", 2)).collect()
    assert project.drop("b.jsonl", item("C", 3)).collect().refused
    assert project.refusals() == [(date(2026, 3, 2), "data/inbox/notes.docx", "")]
    (project.inbox / "notes.docx").unlink()
    assert (project.collect().refused, project.refusals()) == ([], [])


def test_setting_the_date_order_lands_what_waited_for_it(project):
    assert project.drop("a.csv", "title,date", "A,01/02/2026").collect().refused
    assert not project.collect(date_order="day-first").refused
    assert list(project.landing.days()) == [date(2026, 2, 1)]


def test_refusals_past_the_limit_are_counted(project):
    refused = project.drop("a.jsonl", *["broken"] * 1200, item("A")).collect().refused
    assert (len(refused), refused[-1].cause, project.content().height) == (1001, "200 more items were refused", 1)


class Killed(BaseException):
    pass


def dying_at(step):
    steps = count()

    class Dying(LocalFiles):
        def write(self, *args, **options):
            if next(steps) == step:
                raise Killed
            super().write(*args, **options)

        def delete(self, name):
            if next(steps) == step:
                raise Killed
            super().delete(name)

    return Dying


def test_a_kill_before_any_write_neither_loses_nor_doubles(tmp_path, monkeypatch):
    monkeypatch.setattr(lander, "BATCH_CHARS", 2000)
    start = Project(tmp_path / "start").drop("a.jsonl", item("Port reopns", url="x.org/p"), "broken")
    start.collect()
    start.drop("a.jsonl", item("Port reopens", url="x.org/p"), "still broken")
    start.drop("b.jsonl", *(item(f"The ferry leaves at {hour}", 1 + hour % 2, url="x.org/f") for hour in range(5)))
    results = []
    for step in count():
        home = shutil.copytree(start.home, tmp_path / str(step))
        try:
            Project(home, dying_at(step)).collect()
        except Killed:
            assert Project(home).refusals()  # readers are served meanwhile
            Project(home).collect()
            results.append((Project(home).landing.days(), Project(home).content().rows()))
        else:
            break
    whole = Project(home)
    assert step > 8
    assert whole.content().height == 6
    assert all(result == (whole.landing.days(), whole.content().rows()) for result in results)


def test_history_is_not_read_again_for_a_file_that_reuses_its_ids(project):
    for day in range(1, 9):
        project.drop(f"{day}.jsonl", item(f"News of day {day}", day, id=1))
    project.collect()
    read = []

    class Watched(LocalFiles):
        def read(self, name):
            read.append(name)
            return super().read(name)

    watched = Project(project.home, Watched)
    watched.collect()
    assert read == ["landing/withdrawing.json", "landing/inbox.json"]
    assert watched.drop("9.jsonl", item("News of day 9", 9, id=1)).collect().new == 1
    assert sum("/days/" in name for name in read) == 2


def test_daily_files_that_reuse_ids_are_compared_on_the_nearest_days_only(project, monkeypatch):
    compared = []
    monkeypatch.setattr(lander, "revision_likeness", lambda old, new: compared.append(new.day - old.day) or 0)
    for day in range(1, 9):
        project.drop(f"{day}.jsonl", item(f"News of day {day}", day, id=1))
    assert project.collect().new == 8
    assert max(compared) == timedelta(2)
