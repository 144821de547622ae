import subprocess
import sys
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest

from tldr_assets.pipeline.automation import daily
from tldr_assets.project import plan
from tldr_assets.project.collecting import collect_live
from tldr_assets.project.folder import Project
from tldr_assets_tests.projects import OIL_CUT
from tldr_assets_tests.sites import drip, rss, serving

TOKEN = "s3cr3t0123456789abcdef"
OIL_ITEM = {"title": OIL_CUT["title"], "description": OIL_CUT["text"]}
OPML = """<?xml version="1.0"?><opml version="2.0"><body><outline text="News">
  <outline text="Café &amp; Co" xmlUrl="https://a.example/feed?a=1&amp;copy=2"/>
  <outline text="Again" xmlUrl="https://a.example/feed?a=1&amp;copy=2"/></outline>
  <outline text="feed://b.example/rss" xmlUrl="feed://b.example/rss"/>
  <outline text="Local" xmlUrl="file:///feed.xml"/>
</body></opml>"""


@pytest.fixture
def site():
    with serving() as site:
        yield site


def listed(home):
    return [(feed.name, feed.url) for feed in Project(home.path).settings.feeds]


def test_an_opml_export_becomes_a_report_that_names_the_gap_and_keeps_tokens_secret(home, site, tmp_path):
    good = site.put(f"/{TOKEN}/good", rss(OIL_ITEM | {"link": f"oil?id=1&key={TOKEN}"}))
    urls = {"Gazette": good, "Slow Times": site.on("/slow", drip), "": f"{site.url}/gone"}
    outlines = "".join(f'<outline text="{name}" xmlUrl="{url}?key={TOKEN}"/>' for name, url in urls.items())
    (tmp_path / "feeds.opml").write_text(f"<opml><body>{outlines}</body></opml>")
    home.configure(fetching={"seconds": 2}, map={"min_articles": 10_000})

    printed = home.call("add", tmp_path / "feeds.opml") + home.call("run")

    (day,) = home.load("content")["day"]
    report = home.report(day).read_text()
    assert OIL_CUT["title"] in report and f"{site.url}/oil?id=1" in report
    for shown in (printed, report):
        assert "Slow Times" in shown and "took over the limit of 2 s" in shown and "404" in shown
    assert sorted(home.load("source_health")["status"]) == ["failed", "failed", "ok"]
    stored = [path for path in (home.path / "data").rglob("*") if path.is_file()]
    assert [path for path in stored if TOKEN.encode() in path.read_bytes()] == []
    assert TOKEN not in printed + str(home.load("raw_content").rows())


def test_a_day_with_a_live_source_and_no_items_gets_a_report_and_then_rests(home, site):
    home.configure(feeds=[site.put("/feed", rss())])
    home.call("run")
    assert home.report(home.load("source_health")["day"][0]).exists()
    assert "Everything is up to date" in home.call("run")


def test_a_quiet_day_after_a_busy_one_is_built_and_a_past_day_keeps_its_health(home, site):
    now = datetime.now(UTC)
    home.configure(feeds=[site.put("/feed", rss(OIL_ITEM))], map={"min_articles": 10_000})
    collect_live(Project(home.path), now - timedelta(1))
    site.put("/feed", status=500)
    home.call("run")
    assert home.load("source_health")["status"].to_list() == ["ok", "failed"]
    assert home.load("report")["entries"].to_list() == [1, 0]
    assert home.stale() == {}


def test_todays_report_does_not_wait_for_the_days_of_old_posts(home, site, monkeypatch):
    monkeypatch.setattr(plan, "_FEW_RUNS", 0)
    old = {"title": "An old post", "pubDate": datetime.now(UTC) - timedelta(400)}
    home.configure(feeds=[site.put("/feed", rss(OIL_ITEM, old))], map={"min_articles": 10_000}).call("run")
    first, second = (run.tags["dagster/partition"] for run in home.runs()[:2])
    assert first > second and home.report(first).exists() and home.report(second).exists()
    assert home.stale() == {}


def test_a_folder_that_has_gone_gets_today_a_report_that_says_so(home, tmp_path):
    (folder := tmp_path / "clippings").mkdir()
    home.call("add", folder)
    assert "no input yet" in home.call("run")
    folder.rmdir()
    assert "clippings" in home.call("run")
    ((day, kind, status),) = home.load("source_health").select("day", "kind", "status").rows()
    assert (kind, status) == ("folder", "failed") and "clippings" in home.report(day).read_text()


def test_materializing_today_polls_feeds_that_are_overdue_and_only_those(home, site):
    home.configure(feeds=[site.put("/feed", rss(OIL_ITEM))])
    for _ in range(2):
        home.materialize(Project(home.path).today(), "raw_content")
    assert (home.load("raw_content").height, len(site.asked)) == (1, 1)


def test_the_schedule_collects_only_where_there_are_live_sources(home, site):
    definitions = home.definitions()
    with dg.instance_for_test() as instance, dg.build_schedule_context(instance) as context:
        schedule = definitions.resolve_schedule_def("collect_often")
        assert isinstance(schedule(context), dg.SkipReason)
        home.configure(feeds=[site.put("/feed", rss(OIL_ITEM)), f"{site.url}/gone"])
        assert isinstance(schedule(context), dg.RunRequest)
    assert definitions.resolve_job_def("collect").execute_in_process().success
    assert [day.items for day in Project(home.path).landing.days().values()] == [1]
    assert "Nothing new" in home.call("collect")


def test_the_morning_tick_waits_for_neither_feeds_nor_a_long_collection(home, site, monkeypatch):
    monkeypatch.setattr(daily, "_SECONDS_TO_COLLECT", 0.1)
    schedule = home.configure(feeds=[site.on("/slow", drip)]).definitions().resolve_schedule_def("every_morning")
    with Project(home.path).lock("collect"):
        requests = list(schedule(dg.build_schedule_context(scheduled_execution_time=datetime.now(UTC))))
    assert (len(requests), site.asked) == (1, [])


@pytest.mark.parametrize(
    "saved",
    [
        OPML.encode(),
        OPML.encode("utf-16"),
        OPML.encode("cp1252"),
        ("\r\n" + OPML.replace("&amp;", "&").replace("xmlUrl", "XMLURL")).encode("utf-8-sig"),
    ],
    ids=["clean", "utf-16", "cp1252", "ill-formed"],
)
def test_opml_adds_each_feed_once_however_it_was_saved(home, tmp_path, saved):
    (tmp_path / "export.xml").write_bytes(saved)
    assert "Local" in home.call("add", tmp_path / "export.xml")
    assert "Added" not in home.call("add", tmp_path / "export.xml")
    assert listed(home) == [("Café & Co", "https://a.example/feed?a=1&copy=2"), (None, "http://b.example/rss")]


@pytest.mark.parametrize(("text", "cause"), [(OPML[:200], "cut short"), ("<opml></opml>", "lists no feeds")])
def test_an_unusable_opml_file_is_named_and_adds_nothing(home, tmp_path, text, cause):
    (tmp_path / "export.opml").write_text(text)
    assert cause in home.call("add", tmp_path / "export.opml", exit_code=1)
    assert listed(home) == []


def test_add_takes_addresses_as_people_type_them(home):
    for source in ("a.example/feed", "arxiv:cs.AI+cs.CL", "arXiv:ti:graphene"):
        home.call("add", source)
    home.call("add", "https://b.example/rss", "--name", "B", "--full-text")
    bare, listing, search, named = Project(home.path).settings.feeds
    assert (bare.url, listing.url) == ("https://a.example/feed", "https://rss.arxiv.org/atom/cs.AI+cs.CL")
    assert "search_query=ti%3Agraphene&sortBy=submittedDate" in search.url
    assert (named.name, named.full_text) == ("B", True)


def test_a_project_without_feeds_imports_nothing_for_them(home):
    program = (
        "import sys; from tldr_assets.cli import main; main(['run'], standalone_mode=False); "
        "import tldr_assets.definitions; "
        "print({'aiohttp', 'feedparser', 'trafilatura', 'tldr_assets.sources.feeds'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=home.path, capture_output=True, text=True, check=True)
    assert done.stdout.endswith("set()\n")
