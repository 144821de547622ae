import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.project.folder import Project
from tldr_assets.project.knowledge import KnowledgeGraph, Request
from tldr_assets.web import server
from tldr_assets.web.rendering import go_back
from tldr_assets.web.tokens import make_token
from tldr_assets_tests.projects import MATCH, OIL, OIL_CUT, OIL_FIELD, Home
from tldr_assets_tests.web.visiting import AS_BROWSER, ORIGIN, client_of, entries_of, every_page, get, post, rebuilt

DAY = "2025-03-01"
SECRET = {"title": "Zebra takeover", "text": "Zebra wants OPEC crude oil production news."}
READERS = [
    {"name": "desk", "approval": True, "requests": [OIL]},
    {"name": "zebra-team", "requests": [SECRET]},
    {"name": "chief"},
]


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """Everything of the second reader's has `zebra` in it, and nothing else does."""
    home = Home.create(tmp_path_factory.mktemp("office") / "project")
    home.configure(site={"hosts": ["news.example"], "analysts": ["Chief"]})
    (home.path / "readers.yaml").write_text(json.dumps({"readers": READERS}))
    (home.path / "reference.yaml").write_text(json.dumps({"names": [{"name": "OPEC", "type": "ORG"}]}))
    home.drop(DAY, OIL_CUT, OIL_FIELD, MATCH).call("run")
    home.call("deliver", "--now")
    home.call("curate", "annotate", OIL_CUT["title"], "Zebra note", "--reader", "zebra-team")
    home.tokens = dict(make_token(Project(home.path), reader["name"]) for reader in READERS)
    rebuilder = client_of(home, home.tokens["chief"])
    post(rebuilder, "/api/rebuild")
    rebuilt(rebuilder)
    return home


def every_route(client):
    """Each method and path, filled in with things that exist."""
    entry = entries_of(client, DAY, reader="desk")[0]
    values = {"day": DAY, "number": 1, "uid": get(client, "/api/names", q="OPEC")[0]["uid"]} | entry
    for path, methods in get(client, "/api/openapi.json")["paths"].items():
        for method in methods:
            yield method, re.sub(r"{(\w+)}", lambda name: str(values.get(name[1], "x")), path)


def test_without_a_token_every_route_is_closed(office):
    known = client_of(office, office.tokens["desk"])
    for stranger in (client_of(office), client_of(office, "wrong")):
        for method, path in every_route(known):
            assert stranger.request(method, path, json={}).status_code == 401, path
        for path in every_page(known, "desk", DAY):
            assert stranger.get(path, headers=AS_BROWSER).url.path == "/login", path
        assert stranger.get("/feed.atom").headers["www-authenticate"].startswith("Basic")
    assert stranger.get("/feed.atom", auth=("anyone", office.tokens["desk"])).status_code == 200


def test_a_reader_sees_nothing_of_another_through_any_route(office):
    def seen_by(name, reader):
        client, seen = client_of(office, office.tokens[name]), {}
        pages = [path.replace("reader=desk", f"reader={reader}") for path in every_page(client, "desk", DAY)]
        query = f"?reader={reader}&article=OPEC&q=OPEC"
        routes = [path + query for method, path in every_route(client) if method == "get"]
        for path in (*pages, *routes, f"/feed.atom{query}", f"/editions/1{query}"):
            answer = client.get(path, headers=AS_BROWSER)
            assert answer.status_code < 500 or "/v1/" in path, path
            seen[path] = answer.text.lower()
        return seen

    assert [path for path, text in seen_by("desk", "desk").items() if "zebra" in text] == []
    assert [path for path, text in seen_by("desk", "zebra-team").items() if "zebra " in text] == []
    shown = [path for path, text in seen_by("chief", "zebra-team").items() if "zebra " in text]
    assert {"edition", "reports", "requests", "edits", "why", "names"} <= {
        re.split("[/?]", path)[2] for path in shown if path.startswith("/api/")
    }

    desk, (theirs,) = client_of(office, office.tokens["desk"]), KnowledgeGraph(office.path).find(Request, **SECRET)
    assert desk.get(f"/api/names/{theirs.uid}").json() == desk.get("/api/names/nothing").json()


def test_a_reader_changes_nothing_of_anothers_and_only_an_analyst_approves(office):
    desk, chief = (client_of(office, office.tokens[name]) for name in ("desk", "chief"))
    body = {"day": DAY, "article": OIL_CUT["title"], "kind": "useful", "action": "drop", "text": "x", "token": "x"}
    for path in ("/ratings", "/edits", "/requests", "/backtest", "/edition/approval"):
        assert desk.post(f"/api{path}?reader=zebra-team", json=body).status_code == 404, path
    assert (
        desk.request("delete", f"/api/requests?reader=zebra-team&title={SECRET['title']}", json={}).status_code == 404
    )
    assert desk.post("/api/edits", json=body | {"action": "split"}).status_code == 403
    assert "zebra" not in desk.post("/api/edits", json=body | {"day": "2020-01-01"}).text

    token = get(desk, "/api/edition")["token"]
    assert desk.post("/api/edition/approval", json={"token": token}).status_code == 403
    assert chief.post("/api/edition/approval?reader=desk", json={"token": "of another"}).status_code == 400
    assert get(desk, "/api/edition")["state"] == "awaits_approval"
    assert get(chief, "/api/approvals") == ["desk"]
    post(chief, "/api/edition/approval?reader=desk", token=token)
    assert get(chief, "/api/approvals") == []
    assert get(desk, "/api/edition")["state"] == "approved"


def test_a_token_logs_in_until_it_is_replaced_or_revoked_and_is_never_stored(home):
    assert "tldr-assets token" in home.call("serve", "--login", exit_code=1)
    token, client = home.call("token").split()[-1], client_of(home, require_login=True)
    assert not any(token.encode() in path.read_bytes() for path in home.path.rglob("*") if path.is_file())

    assert client.post("/login", data={"token": "wrong"}, headers=AS_BROWSER).status_code == 403
    answer = client.post("/login", data={"token": f" {token}\n", "back": "/requests"}, headers=AS_BROWSER)
    assert answer.url.path == "/requests"
    assert "HttpOnly" in answer.history[0].headers["set-cookie"]
    assert client.post("/logout", headers=AS_BROWSER).url.path == "/login"
    assert client.get("/api/requests").status_code == 401

    def works(token):
        return client.get("/api/requests", headers={"authorization": f"Bearer {token}"}).is_success

    assert works(token)
    newer = home.call("token", "DESK").split()[-1]
    assert works(newer)
    assert not works(token)
    home.call("token", "desk", "--revoke")
    assert not works(newer)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "news.example"])
def test_any_address_but_loopback_needs_tokens(home, host, monkeypatch):
    monkeypatch.setattr(server.socket, "create_server", lambda *_, **__: pytest.fail("It would have listened"))
    assert "must log in" in home.call("serve", "--host", host, exit_code=1)


def test_only_our_own_host_names_are_answered(home, office):
    def status(client, host, **headers):
        return client.get("/api/readers", headers={"host": host, **headers}).status_code

    local, shared = client_of(home), client_of(office, office.tokens["desk"])
    assert {status(local, host) for host in ("localhost:8000", "127.0.0.1", "[::1]:80")} == {200}
    assert {status(local, host) for host in ("other.example", "localhost.other.example", "192.0.2.1", "[")} == {421}
    assert status(local, "localhost", **{"x-forwarded-for": "192.0.2.1"}) == 403
    assert [status(shared, host) for host in ("News.Example:443", "192.0.2.1", "other.example")] == [200, 200, 421]


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"origin": "null"},
        {"origin": "http://other.example"},
        {"origin": f"{ORIGIN}:3000"},
        {"origin": ORIGIN, "sec-fetch-site": "same-site"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_a_form_from_elsewhere_changes_nothing(home, headers):
    client = client_of(home)
    assert client.post("/requests/delete", data={"title": "Oil"}, headers=headers).status_code == 403
    assert client.get("/requests/delete?title=Oil").status_code == 405
    assert len(get(client, "/api/requests")) == 1


def test_following_every_link_changes_nothing(office):
    def files():
        return {
            path: path.read_bytes() for path in office.path.rglob("*") if path.is_file() and "locks" not in path.parts
        }

    client, before = client_of(office, office.tokens["desk"]), files()
    pages = "".join(client.get(path).text for path in every_page(client, "desk", DAY))
    for link in set(re.findall(r'(?:href|action)="(/[^"#]*)', pages)):
        assert client.get(link.replace("&amp;", "&")).status_code in (200, 405), link
    assert files() == before


def test_a_huge_body_is_refused(home):
    assert client_of(home).post("/api/requests", json={"text": "x" * 200_000}).status_code == 413


@given(st.text("/\\:@.a \t\n?#%é", max_size=8))
def test_a_form_leads_back_only_to_this_site(back):
    assert re.fullmatch(r"/([^/\\\s]\S*)?", go_back(back).headers["location"])
