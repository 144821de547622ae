import shutil
from datetime import UTC, date, datetime, timedelta
from itertools import count
from urllib.parse import parse_qs, urlsplit

import pytest

from tldr_assets.briefing.clean import clean_articles
from tldr_assets.project.build import Build
from tldr_assets.project.collecting import collect_live
from tldr_assets.project.folder import Project
from tldr_assets.sources.feeds.rhythm import silent_since, with_arrivals
from tldr_assets.sources.health import HealthLog
from tldr_assets.stores.files import LocalFiles
from tldr_assets_tests.sites import rss, serving

MONDAY, TUESDAY, WEDNESDAY = (date(2026, 3, day) for day in (9, 10, 11))
STORY = "The port of Norland reopened on Monday after a week of storms, and the first ships have already left. "
PAGE = f"<html><body><nav><a href='/'>Menu</a></nav><article><p>{STORY * 4}</p><p>Cranes work again.</p></article>"


def at(day, hour=12):
    return datetime(day.year, day.month, day.day, hour, tzinfo=UTC)


class Watched:
    """A project with one feed."""

    def __init__(self, home, site):
        self.home, self.site = home, site
        self.configure()

    def configure(self, full_text=False, query="", **settings):
        self.home.configure(feeds=[{"url": f"{self.site.url}/feed{query}", "full_text": full_text}], **settings)

    def poll(self, day, *items, hour=12, **channel):
        if items:
            self.site.put("/feed", rss(*items, **channel))
        return collect_live(Project(self.home.path), at(day, hour))

    def content(self, *columns):
        landing = Project(self.home.path).landing
        return sorted(clean_articles(landing.read(landing.days())).select(columns).rows())

    def health(self, day):
        return HealthLog(Project(self.home.path).lake).read([day]).select("status", "cause", "last_success").row(0)


@pytest.fixture
def feed(home):
    with serving() as site:
        yield Watched(home, site)


def test_a_first_fetch_goes_by_published_date_and_later_ones_by_the_day_first_seen(feed):
    old, late = {"title": "Old", "pubDate": "2025-9-28"}, {"title": "Late", "pubDate": MONDAY}
    feed.poll(TUESDAY, old, {"title": "Undated"})
    feed.poll(WEDNESDAY, late, old)
    assert feed.content("day", "title") == [(date(2025, 9, 28), "Old"), (TUESDAY, "Undated"), (WEDNESDAY, "Late")]
    assert ("Late", at(MONDAY, 0)) in feed.content("title", "published_at")


def test_a_feed_that_was_down_at_first_still_has_a_first_fetch(feed):
    feed.poll(TUESDAY)
    feed.poll(WEDNESDAY, {"title": "Old", "pubDate": MONDAY})
    assert feed.content("day") == [(MONDAY,)]


@pytest.mark.parametrize(
    "when", ["2026-03-10T00:30:00+09:00", "Tue, 10 Mar 2026 00:30:00 +0900", "9 March 2026 11:30 EDT"]
)
def test_an_offset_is_kept(feed, when):
    feed.poll(WEDNESDAY, {"title": "A", "pubDate": when})
    assert feed.content("day", "published_at") == [(MONDAY, datetime(2026, 3, 9, 15, 30, tzinfo=UTC))]


@pytest.mark.parametrize(
    ("when", "note"),
    [("2031-01-01", "in the future"), ("soon", "can't be read"), ("Mon, 01 Jan 0001 00:00:00 +0000", "placeholder")],
)
def test_a_date_that_cannot_be_believed_is_flagged_and_the_item_lands_once(feed, when, note):
    for day in (TUESDAY, WEDNESDAY):
        feed.poll(day, {"title": "A", "pubDate": when})
    ((day, published_at, given),) = feed.content("day", "published_at", "date_note")
    assert (day, published_at) == (TUESDAY, None) and note in given


@pytest.mark.parametrize(("title", "text"), [("Port reopens", ""), ("Ships sail again", STORY)])
def test_an_edit_is_a_revision_on_the_original_day(feed, title, text):
    item = {"link": "https://example.org/port", "description": text}
    feed.poll(MONDAY, item | {"title": "Port reopns", "pubDate": at(MONDAY)})
    assert feed.poll(TUESDAY, item | {"title": title, "pubDate": at(TUESDAY)}).new == 0
    assert feed.content("day", "title", "revisions") == [(MONDAY, title, 2)]


@pytest.mark.parametrize("restless", ["guid", "pubDate"])
def test_an_id_or_date_that_changes_at_every_fetch_makes_nothing_new(feed, restless):
    for day in (MONDAY, TUESDAY):
        feed.poll(day, {"title": "A", "guid": "a", "pubDate": MONDAY} | {restless: day})
    assert feed.content("title", "revisions") == [("A", 1)]


def test_alike_entries_that_share_one_link_stay_apart(feed):
    first, second = ({"title": f"Flood warning for the river {name}", "link": "https://example.org"} for name in "AB")
    feed.poll(MONDAY, first)
    feed.poll(MONDAY, second, first)
    assert len(feed.content("title")) == 2


def test_an_unchanged_feed_is_not_sent_again_and_changes_no_version(feed):
    modified = "Mon, 09 Mar 2026 08:00:00 GMT"
    feed.site.put("/feed", rss({"title": "A"}), ETag='"1"', Last_Modified=modified)
    feed.poll(MONDAY)
    before = Build(Project(feed.home.path))
    versions = before.landed, before.health
    feed.site.put("/feed", status=304)
    feed.poll(MONDAY, hour=13)
    after, (_, headers) = Build(Project(feed.home.path)), feed.site.asked[-1]
    assert (headers["If-None-Match"], headers["If-Modified-Since"]) == ('"1"', modified)
    assert (after.landed, after.health) == versions


def test_retry_after_holds_across_polls(feed):
    feed.site.put("/feed", status=429, Retry_After="7000")
    feed.poll(MONDAY)
    feed.poll(MONDAY, {"title": "A"}, hour=13)
    assert (len(feed.site.asked), feed.health(MONDAY)) == (1, ("failed", "answered 429 Too Many Requests", None))
    assert feed.poll(MONDAY, hour=14).new == 1


def test_each_day_keeps_the_health_that_it_had(feed):
    feed.poll(MONDAY, {"title": "A"})
    feed.poll(TUESDAY)
    feed.site.put("/feed", status=500)
    feed.poll(WEDNESDAY)
    assert [feed.health(day) for day in (MONDAY, TUESDAY, WEDNESDAY)] == [
        ("ok", None, MONDAY),
        ("empty", None, TUESDAY),
        ("failed", "answered 500 Internal Server Error", TUESDAY),
    ]


def test_a_busy_feed_that_repeats_yesterdays_batch_is_stale(feed):
    batch = [{"guid": f"paper-{n}", "title": f"Paper {n}", "pubDate": at(MONDAY, 4)} for n in range(50)]
    feed.poll(MONDAY, *batch, hour=4)
    feed.poll(TUESDAY, *batch, hour=2)
    assert feed.health(TUESDAY)[0] == "empty"
    feed.poll(TUESDAY, *batch, hour=6, lastBuildDate=at(TUESDAY, 4))
    assert feed.health(TUESDAY)[:2] == ("stale", "has had nothing new since 2026-03-09, which is unusual for it")


def test_a_weekend_or_a_weekly_rhythm_is_not_staleness():
    weekdays = with_arrivals({}, [at(MONDAY + timedelta(day), 4) for day in range(5)] * 50)
    assert [bool(silent_since(weekdays, at(MONDAY + timedelta(day), 3))) for day in (5, 6, 7, 8)] == [0, 0, 0, 1]
    pinned = with_arrivals({}, [at(date(2020, 1, 1)), *[at(MONDAY)] * 50])
    assert silent_since(pinned, at(WEDNESDAY))
    weekly = with_arrivals({}, [at(MONDAY - timedelta(weeks=back)) for back in range(12)])
    assert [bool(silent_since(weekly, at(MONDAY + timedelta(weeks=on)))) for on in (2, 6)] == [0, 1]


def test_a_feed_that_is_cut_short_lands_its_whole_items_and_the_rest_later(feed):
    whole = rss({"title": "One"}, {"title": "Two", "description": "The end."})
    feed.site.put("/feed", whole[: whole.index(" end.")], ETag='"1"')
    feed.poll(MONDAY)
    assert feed.content("title") == [("One",)] and "cut short" in feed.health(MONDAY)[1]
    feed.site.put("/feed", whole)
    feed.poll(MONDAY)
    assert feed.content("title", "revisions") == [("One", 1), ("Two", 1)]
    assert "If-None-Match" not in feed.site.asked[-1][1]


def test_an_oversized_item_is_named_and_the_others_land(feed):
    assert feed.poll(MONDAY, {"title": "Huge", "description": "x" * 2_000_001}, {"title": "Small"}).new == 1
    assert "'Huge', that is over the limit of 2 MB" in feed.health(MONDAY)[1]


def test_a_kill_at_any_write_neither_loses_nor_doubles_an_item(feed, tmp_path, monkeypatch):
    feed.site.put("/feed", rss(*({"title": f"Of {day}", "pubDate": day} for day in (MONDAY, TUESDAY))), ETag='"1"')
    write = LocalFiles.write
    for step in count():
        copy, writes = (
            Watched(type(feed.home)(shutil.copytree(feed.home.path, tmp_path / str(step))), feed.site),
            count(),
        )

        def dying(*arguments, step=step, writes=writes, **options):
            if next(writes) >= step:
                raise KeyboardInterrupt
            write(*arguments, **options)

        with monkeypatch.context() as patch:
            patch.setattr(LocalFiles, "write", dying)
            try:
                copy.poll(WEDNESDAY)
                break
            except KeyboardInterrupt:
                pass
        copy.poll(WEDNESDAY)
        assert copy.content("day", "revisions") == [(MONDAY, 1), (TUESDAY, 1)]
    assert step >= 5


def test_pages_are_fetched_only_on_request_once_each_and_never_from_a_private_address(feed):
    items = [{"title": name, "description": "Ships sail.", "link": feed.site.put(f"/{name}", PAGE)} for name in "abc"]
    feed.poll(MONDAY, items[0])
    feed.configure(full_text=True)
    feed.poll(MONDAY, items[1], {"title": "file", "link": "file:///page.html"})
    assert set(feed.site.paths()) == {"/feed"} and "only a teaser" in feed.health(MONDAY)[1]
    feed.configure(full_text=True, fetching={"private_networks": ["127.0.0.1/32"]})
    for _ in range(2):
        feed.poll(MONDAY, items[2])
    text = dict(feed.content("title", "text"))["c"]
    assert text.startswith(STORY) and text.endswith("\nCranes work again.") and "Menu" not in text
    assert feed.site.paths().count("/c") == 1


def test_a_page_that_comes_late_revises_its_teaser_and_a_dead_one_is_given_up(feed):
    feed.configure(full_text=True, fetching={"private_networks": ["127.0.0.1/32"]})
    feed.poll(MONDAY, *({"title": name, "description": "<p>Ships sail.</p>", "link": f"/{name}"} for name in "ab"))
    feed.site.put("/a", PAGE)
    for _ in range(4):
        feed.poll(TUESDAY)
    assert feed.content("day", "title", "revisions") == [(MONDAY, "a", 2), (MONDAY, "b", 1)]
    assert feed.site.paths().count("/b") == 3


def arxiv_page(numbers, start=0, total=0):
    entries = "".join(
        f"<entry><id>http://arxiv.org/abs/2603.{n:05}v1</id><title>Paper {n}</title><summary>On {n}.</summary></entry>"
        for n in numbers
    )
    return f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
        <id>https://arxiv.org/api/x</id><opensearch:totalResults>{total}</opensearch:totalResults>
        <opensearch:startIndex>{start}</opensearch:startIndex>{entries}</feed>"""


def test_an_arxiv_search_is_paged_back_to_what_was_seen_before(feed):
    def search(request):
        start = int(parse_qs(urlsplit(request.path).query).get("start", [0])[0])
        request.answer(arxiv_page(papers[start : start + 2], start, len(papers)))

    feed.site.on("/feed", search)
    papers = range(10, 0, -1)
    assert feed.poll(MONDAY).new == 2
    papers = range(15, 0, -1)
    assert (feed.poll(TUESDAY).new, len(feed.site.asked)) == (5, 4)


def test_a_paper_is_one_item_in_arxivs_listing_and_its_search(feed):
    text = "arXiv:2603.00001v2 Announce Type: replace \nAbstract: On 1."
    feed.poll(MONDAY, {"guid": "oai:arXiv.org:2603.00001v2", "title": "Paper 1", "description": text})
    feed.site.put("/feed", arxiv_page([1]))
    feed.poll(TUESDAY)
    assert feed.content("external_id", "source", "text") == [("arXiv:2603.00001", "arXiv", "On 1.")]
