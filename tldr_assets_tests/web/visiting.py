"""The site, visited by a program or served to a browser, on loopback."""

import socket
import threading
from contextlib import contextmanager
from urllib.parse import quote

import uvicorn
from fastapi.testclient import TestClient

from tldr_assets.web.app import create_app

ORIGIN = "http://127.0.0.1"
AS_BROWSER = {"accept": "text/html", "origin": ORIGIN}
LAST_DAY = "2026-03-08"  # of the demo


def client_of(home, token=None, **options):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    return TestClient(create_app(home.path, **options), base_url=ORIGIN, headers=headers)


def get(client, path, **query):
    answer = client.get(path, params=query)
    assert answer.status_code == 200, answer.text
    return answer.json()


def post(client, path, **body):
    answer = client.post(path, json=body)
    assert answer.status_code == 200, answer.text
    return answer.json()


def rebuilt(client):
    while (progress := get(client, "/api/rebuild", wait=10))["building"]:
        pass
    assert progress["failure"] is None


def entries_of(client, day, **query):
    sections = get(client, f"/api/reports/{day}", **query)["sections"]
    return [entry for section in sections for entry in section["entries"] + section["headlines"]]


def every_page(client, reader, day=LAST_DAY):
    """An address for each kind of page that shows stored data."""
    entry, name = entries_of(client, day, reader=reader)[0], get(client, "/api/names")[0]
    title = get(client, "/api/requests", reader=reader)[0]["title"]
    paths = [
        *("/", "/reports", f"/reports/{day}", "/requests", f"/requests/edit?title={quote(title, safe='')}"),
        *(f"/why?article={entry['content_id']}", f"/search?q={quote(entry['headline'], safe='')}"),
        *(f"/articles/{entry['content_id']}", f"/timeline/{day}/{entry['story_id']}"),
        *("/names", f"/names/{quote(name['uid'])}", "/topics", "/map", "/sources", "/research", "/gaps", "/api"),
        "/approvals",
    ]
    return [f"{path}{'&' if '?' in path else '?'}reader={quote(reader, safe='')}" for path in paths]


@contextmanager
def served(app):
    """Gives its address."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"{ORIGIN}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
            app.state.site.rebuilder.progress(wait=120)
