import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener
from xml.etree import ElementTree

import pytest

from tldr_assets.errors import StoreError
from tldr_assets.project.folder import Project
from tldr_assets.project.research import land_demo_works
from tldr_assets.sources.health import Health, HealthLog
from tldr_assets.web import rebuilding
from tldr_assets_tests.projects import FOOTBALL, MATCH, OIL, OIL_CUT, OIL_FIELD, Home
from tldr_assets_tests.web.visiting import AS_BROWSER, LAST_DAY, client_of, entries_of, get, post, rebuilt

DAY, NEXT_DAY = "2025-03-01", "2025-03-02"


@pytest.fixture(scope="module")
def demo(built_demo):
    return client_of(built_demo)


def test_the_api_gives_what_is_stored(demo, built_demo):
    stored = built_demo.load("report_entries", LAST_DAY, LAST_DAY).filter(reader="energy-desk")
    entries = entries_of(demo, LAST_DAY, reader="energy-desk")
    assert {entry["story_id"] for entry in entries} == set(stored["story_id"])
    assert get(demo, "/api/reports", reader="energy-desk")[-1] == {"day": LAST_DAY, "entries": stored.height}

    (hit,) = get(demo, "/api/search", q=entries[0]["headline"], start=LAST_DAY, limit=1)
    article = get(demo, f"/api/articles/{hit['content_id']}")
    assert article["story_id"] == entries[0]["story_id"]
    assert get(demo, f"/api/timeline/{LAST_DAY}/{article['story_id']}", reader="energy-desk")[-1]["status"]

    points, placed = get(demo, "/api/map"), built_demo.load("umap_coords")
    assert points["content_id"] == placed["content_id"].to_list()
    assert points["z"] == pytest.approx(placed["z"].to_list(), abs=1e-4)
    assert [points["days"][day] for day in points["day"]] == placed["day"].cast(str).to_list()
    assert points["topics"][points["topic"][points["content_id"].index(hit["content_id"])]] in article["topics"]

    latest = built_demo.load("topic_metrics", LAST_DAY, LAST_DAY)
    trends = get(demo, "/api/topics", days=1)
    assert {trend["topic"]: trend["articles"] for trend in trends} == dict(latest["topic", "articles"].rows())
    (rising,) = get(demo, f"/api/reports/{LAST_DAY}", reader="energy-desk")["rising_topics"]
    assert [trend["topic"] for trend in get(demo, "/api/topics") if trend["rising"]] == [rising["topic"]]
    assert sum(outlet["articles"] for outlet in get(demo, "/api/sources")["outlets"]) == placed.height


def test_a_name_is_found_by_part_of_it_and_has_its_links_and_requests(demo):
    found = next(name for name in get(demo, "/api/names", q="northLIGHT") if not name["hypothesized"])
    near = get(demo, f"/api/names/{found['uid']}")
    assert near["name"] == found
    assert len(near["articles"]) == found["articles"] > 1
    assert "Anders Quill" in [link["target"]["text"] for link in near["links"]]
    assert near["requests"] == [{"reader": "energy-desk", "request": "Northlight Energy"}]
    assert get(demo, "/api/names", q="([") == []


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/reports", 400, "Say which reader"),
        ("/api/reports?reader=nobody", 404, "no reader named"),
        ("/api/reports/1999-01-01?reader=energy-desk", 404, "no report for 1999-01-01"),
        ("/api/reports/yesterday?reader=energy-desk", 422, "day"),
        ("/api/editions/1?reader=energy-desk", 404, "no edition 1"),
        ("/api/search", 400, "some text"),
        ("/api/search?q=oil&start=soon", 400, "YYYY-MM-DD"),
        ("/api/search?q=oil&source=Nowhere", 404, "Nowhere"),
        ("/api/articles/%00", 404, "No stored article"),
        ("/api/why?reader=energy-desk&article=", 400, "Name an article"),
        ("/api/timeline/2026-03-08/x?reader=energy-desk", 404, "no story"),
        ("/api/names/x", 404, "no such name"),
        ("/api/research/matches", 404, "no research table"),
    ],
)
def test_a_bad_question_is_answered_with_its_cause(demo, path, status, cause):
    answer = demo.get(path)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_every_route_of_the_api_is_documented(demo):
    manual = (Path(__file__).parents[2] / "docs" / "site.md").read_text()
    listed = demo.get("/api").text
    for path, methods in get(demo, "/api/openapi.json")["paths"].items():
        assert path in listed
        assert all(route["description"] for route in methods.values())
        assert f"`{path}`" in manual or "gaps" in path or "/v1/" in path


def test_an_empty_project_has_every_page_and_then_shows_what_another_process_built(home):
    client = client_of(home)
    pages = ("/", "/reports", "/requests", "/why?article=oil", "/search?q=oil", "/names", "/topics", "/sources")
    for path in (*pages, "/research", "/api/map", "/feed.atom"):
        assert client.get(path).status_code == 200, path
    assert "No report yet" in client.get("/").text

    home.drop(DAY, OIL_CUT, MATCH).call("run")
    assert OIL_CUT["title"] in client.get("/").text
    assert len(get(client, "/api/map")["x"]) == 2
    assert get(client, "/api/search", q="OPEC")[0]["title"] == OIL_CUT["title"]

    home.call("deliver", "--now")
    assert get(client, "/api/edition")["state"] == "issued"
    assert "as issued" in client.get("/").text
    assert "/editions/1" in client.get("/reports").text
    assert OIL_CUT["title"] in "".join(ElementTree.fromstring(client.get("/feed.atom").content).itertext())

    home.drop(NEXT_DAY, OIL_FIELD).call("run")
    assert get(client, "/api/edition")["state"] == "pending"
    assert "Skarv" in client.get("/").text
    assert "Skarv" not in client.get("/editions/1").text
    assert len(get(client, "/api/map")["x"]) == 3


def test_requests_are_tried_added_renamed_and_removed(home):
    home.drop(DAY, OIL_CUT, MATCH).call("run")
    client, before = client_of(home), (home.path / "readers.yaml").read_text()

    assert [entry["headline"] for entry in post(client, "/api/backtest", **FOOTBALL)["gained"]] == [MATCH["title"]]
    assert client.post("/api/requests", json=FOOTBALL | {"title": "oil"}).status_code == 400
    assert client.post("/api/requests", json={"text": " "}).status_code == 400
    assert client.post("/api/requests", json=FOOTBALL | {"replaces": "Gone"}).status_code == 404
    assert (home.path / "readers.yaml").read_text() == before

    post(client, "/api/requests", **FOOTBALL)
    form = OIL | {"title": "No: 1", "replaces": "Oil", "exclude": "olive, palm oil,", "require": "", "save": "true"}
    assert "No: 1" in client.post("/requests/edit", data=form, headers=AS_BROWSER).text
    asked = {each["title"]: each["exclude"] for each in get(client, "/api/requests")}
    assert asked == {"Football": [], "No: 1": ["olive", "palm oil"]}
    assert client.delete("/api/requests?title=No: 1", headers={"content-type": "application/json"}).status_code == 204
    rebuilt(client)
    assert [entry["headline"] for entry in entries_of(client, DAY)] == [MATCH["title"]]
    assert home.stale() == {}


def test_a_failed_rebuild_is_shown_until_one_succeeds(home, monkeypatch):
    def fail(project):
        raise StoreError("The disk is full")

    client = client_of(home)
    with monkeypatch.context() as patch:
        patch.setattr(rebuilding, "build_stale", fail)
        post(client, "/api/rebuild")
        assert get(client, "/api/rebuild", wait=10) == {"building": False, "failure": "The disk is full"}
    assert "The disk is full" in client.get("/").text
    post(client, "/api/rebuild")
    rebuilt(client)


def test_unwell_sources_come_first(home):
    project = Project(home.path)
    polls = [Health("feed:a", "Alpha", "ok"), Health("feed:b", "Beta", "failed", "answered 404 Not Found")]
    HealthLog(project.lake).record(project.today(), "feed", polls, live=True)
    client = client_of(home)
    assert [each["source"] for each in get(client, "/api/sources")["sources"]] == ["Beta", "Alpha"]
    assert "1 of 2 had failed" in client.get("/sources").text


def test_the_research_landscape_is_served_once_released(home):
    client = client_of(home)
    assert client.get("/api/research/country_collaborations").status_code == 404
    land_demo_works(Project(home.path))
    home.call("research")
    stored = home.load("country_collaborations")
    some = get(client, "/api/research/country_collaborations", offset=1, limit=2)
    assert some["total"] == stored.height
    assert [row["papers"] for row in some["rows"]] == stored["papers"][1:3].to_list()
    assert all(client.get(f"/api/research/{table}").is_success for table in get(client, "/api/research"))
    assert "Back to the current edition" in client.get("/research").text


def test_the_command_listens_on_loopback_and_names_a_port_in_use(tmp_path):
    home = Home.create(tmp_path / "project")
    command = [Path(sys.executable).with_name("tldr-assets"), "serve", "--home", home.path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            with build_opener(ProxyHandler({})).open(f"{address}api/readers", timeout=120) as answer:
                assert answer.read() == b'["desk"]'
            assert "Try another --port" in home.call("serve", "--port", address.split(":")[-1][:-1], exit_code=1)
        finally:
            server.terminate()
