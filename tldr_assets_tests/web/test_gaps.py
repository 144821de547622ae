import http.client
import json
import socket
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import groupby, product
from urllib.parse import quote

import polars as pl
import pymysql
import pytest
import schemathesis
import uvicorn
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tldr_assets.project.folder import Project
from tldr_assets.web.app import create_app
from tldr_assets.web.tokens import make_token
from tldr_assets_tests.projects import Home
from tldr_assets_tests.servers import HOST, free_port
from tldr_assets_tests.wikis import APR, AWKWARD, JAN, dump_options, pages

SW = "/sw.wikipedia.org/v1/article/creation"
PAGES = pages(seed=JAN.month)
SEED = PAGES.filter(pl.col("title").str.starts_with("Oil"), wiki="sw")["title"][0]


def client_of(home, **options):
    return TestClient(create_app(home.path, **options), base_url="http://127.0.0.1")


@contextmanager
def listening(home):
    with socket.create_server((HOST, 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(home.path), log_level="error", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    home = Home.create(tmp_path_factory.mktemp("gaps") / "project")
    home.call("gaps", "en", "sw", *dump_options(home.path.parent))
    home.call("gaps", "de", "sw")
    return home


@pytest.fixture(scope="module")
def client(ranked):
    return client_of(ranked)


def everything(client, source):
    return client.get(f"/api/gaps/{source}/sw?limit=500").json()["items"]


def test_pages_of_the_ranking_add_up_to_all_of_it(client):
    whole = everything(client, "en")
    paged = [client.get(f"/api/gaps/en/sw?limit=100&offset={at}").json() for at in range(0, 600, 100)]
    assert [item for page in paged for item in page["items"]] == whole
    assert {page["total"] for page in paged} == {len(whole)}
    assert [(pair["source"], pair["target"]) for pair in client.get("/api/gaps").json()] == [("de", "sw"), ("en", "sw")]


def test_morelike_gives_ten_alike_with_the_best_score_of_any_source(client):
    answer = client.get(f"{SW}/morelike/{quote(SEED.replace(' ', '_').replace('Oil', 'oil'))}").json()
    known = [item | {"source": source} for source in ("de", "en") for item in everything(client, source)]
    assert len(answer) == 10
    assert answer == sorted(answer, key=lambda item: -item["normalized_rank"])
    for item in answer:
        best = max(
            (each for each in known if each["wikidata_id"] == item["wikidata_id"]),
            key=lambda each: each["normalized_rank"],
        )
        assert item == {name: best[name] for name in ("wikidata_id", "normalized_rank")} | {
            "source_language": best["source"]
        }
        assert best["title"].startswith("Oil") or best["title"].endswith(SEED.split()[-1])


def test_translation_is_in_order_of_sitelinks(client):
    answer = client.get(f"{SW}/translation/en").json()
    counts = {f"Q{item}": count for item, count in PAGES["item"].value_counts().rows()}
    assert (answer["count"], list(answer["items"][0])) == (24, ["wikidata_id", "title", "sitelink_count"])
    most = sorted((counts[item["wikidata_id"]] for item in everything(client, "en")), reverse=True)
    assert [item["sitelink_count"] for item in answer["items"]] == most[:24]
    assert client.get(f"{SW}/translation/en/AC/DC").json() == {"count": 0, "items": []}
    seed = next(item["title"] for item in everything(client, "en") if item["title"].startswith("Oil"))
    alike = [item["title"] for item in client.get(f"{SW}/translation/en/{seed}?count=3").json()["items"]]
    assert len(alike) == 3
    assert all(title != seed and (title.startswith("Oil") or title.endswith(seed.split()[-1])) for title in alike)


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        (f"{SW}/morelike/Nothing_here", 404, "no article"),
        (f"{SW}/translation/en/Nothing_here", 404, "no article"),
        ("/fr.wikipedia.org/v1/article/creation/morelike/Oak", 501, "de to sw, en to sw"),
        ("/example.org/v1/article/creation/morelike/Oak", 404, "de to sw, en to sw"),
        (f"{SW}/translation/xx", 404, "de to sw, en to sw"),
        *((f"{SW}/translation/en?count={count}", 400, "count") for count in (0, 501, "x")),
        ("/api/gaps/en/xx", 404, "de to sw, en to sw"),
        ("/api/gaps/en/sw?reader=nobody", 404, "no reader"),
    ],
)
def test_refusals_have_the_original_status_codes(client, path, status, words):
    answer = client.get(path)
    assert (answer.status_code, words in answer.json()["detail"]) == (status, True)


def test_no_release_is_501_and_a_store_that_is_down_is_503(home):
    assert client_of(home).get(f"{SW}/morelike/Oak").status_code == 501
    assert "No pair of languages" in client_of(home).get("/gaps").text
    home.configure(releases={"url": f"mysql://root@{HOST}:{free_port()}/gaps"})
    assert client_of(home).get(f"{SW}/morelike/Oak").status_code == 503


def test_a_reader_cannot_borrow_anothers_requests(home):
    (home.path / "readers.yaml").write_text("readers: [{name: desk, requests: Oil}, {name: guest, requests: Birds}]")
    home.call("gaps", "en", "sw", *dump_options(home.path.parent))
    client, login = (
        client_of(home, require_login=True),
        {"Authorization": f"Bearer {make_token(Project(home.path), 'guest')[1]}"},
    )
    assert client.get("/api/gaps/en/sw?reader=desk", headers=login).status_code == 404
    first = client.get("/api/gaps/en/sw?reader=guest", headers=login).json()["items"][0]
    assert (first["request"], first["title"].split()[0]) == ("Birds", "Birds")


def test_schemathesis_finds_no_server_error(ranked):
    with listening(ranked) as port:
        schema = schemathesis.openapi.from_url(f"http://{HOST}:{port}/api/openapi.json").include(tag="gaps")
        operations = [found.ok() for found in schema.get_all_operations()]
        assert len(operations) == 5
        real = {"domain": "sw.wikipedia.org", "source": "en", "target": "sw"}
        for operation, mode in product(operations, schemathesis.GenerationMode):
            if mode.is_negative and not operation.query:  # any text is a valid path
                continue

            @settings(max_examples=15, suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(mode), st.booleans())
            def ask(case, of_a_real_pair):
                if of_a_real_pair and case.path_parameters:
                    case.path_parameters |= {name: real[name] for name in real.keys() & case.path_parameters}
                case.call_and_validate(checks=[not_a_server_error, response_schema_conformance])

            ask()


def test_the_page_browses_a_pair_and_titles_stay_text(ranked, browser):
    with listening(ranked) as port, browser.new_page() as page:
        page.goto(f"http://{HOST}:{port}/gaps?pair=en:sw")
        page.get_by_role("link", name="Next").click()
        expect(page.locator("tbody td").first).to_have_text("51")
        page.get_by_label("Titles like").fill("heroes")
        page.get_by_role("button", name="Show").click()
        expect(page.locator("tbody a[lang]")).to_have_text([AWKWARD[3]])
        page.get_by_label("Titles like").fill("")
        page.locator("[name=tailored]").select_option("true")
        page.get_by_role("button", name="Show").click()
        expect(page.locator("tbody tr").first).to_contain_text("Oil industry")


def test_from_dumps_to_mariadb_to_http_through_a_release_and_a_rollback(home, server, tmp_path):
    database, seen, done = f"test_{uuid.uuid4().hex}", [], threading.Event()
    home.configure(releases={"url": f"{server('mariadb')}/{database}"})
    home.call("gaps", "en", "sw", *dump_options(tmp_path, JAN))

    def best_by_sql():
        port = int(server("mariadb").rpartition(":")[2])
        with (
            pymysql.connect(host=HOST, port=port, user="root", database=database) as session,
            session.cursor() as cursor,
        ):
            cursor.execute(
                "SELECT CONCAT('Q', wikidata_id), normalized_rank FROM normalized_rank JOIN language ON id = target_id"
                " WHERE code = 'sw' ORDER BY 2 DESC, wikidata_id LIMIT 1"
            )
            return cursor.fetchone()

    def poll(port):
        with closing(http.client.HTTPConnection(HOST, port)) as connection:

            def get(path):
                connection.request("GET", path)
                answer = connection.getresponse()
                assert answer.status == 200, answer.read()
                return json.load(answer)

            while not done.wait(0.01):
                assert get(f"{SW}/translation/en")["count"] == 24
                answer = get("/api/gaps/en/sw?limit=1")
                seen.append(
                    (answer["version"], answer["items"][0]["wikidata_id"], answer["items"][0]["normalized_rank"])
                )

    with listening(home) as port, ThreadPoolExecutor(1) as pool:
        polling, expected = pool.submit(poll, port), []

        def now_serves(day):
            expected.append((str(day), *best_by_sql()))
            asked = len(seen)
            while len(seen) < asked + 2 and not polling.done():
                done.wait(0.01)

        try:
            now_serves(JAN)
            home.call("gaps", "en", "sw", *dump_options(tmp_path, APR))
            now_serves(APR)
            home.call("releases", "rollback", "gaps")
            assert "2025-04-01" in home.call("releases", "prune", "gaps", "--keep", 0)
            now_serves(JAN)
        finally:
            done.set()
        polling.result()
    assert [answer for answer, _ in groupby(seen)] == expected
    assert expected[0] == expected[2] != expected[1]
