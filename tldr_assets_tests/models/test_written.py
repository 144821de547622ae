import json
import threading
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tldr_assets.briefing.written import write_summaries
from tldr_assets.errors import ModelError
from tldr_assets.settings.writing import WritingSettings
from tldr_assets.sources.writers import open_writer
from tldr_assets.tables.stories import REPORT_ENTRIES
from tldr_assets.tables.written import WRITTEN_SUMMARIES
from tldr_assets_tests.frames import DAY, articles, frame
from tldr_assets_tests.projects import MATCH, OIL_CUT

MONDAY = date(2025, 3, 10)
KEY = "sk-test-4f9a1c"
TREATY = "Norland signed the treaty."
REWORDED = "OPEC agreed to cut production, and oil prices rose."


def completion(text):
    return json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]}).encode()


@pytest.fixture
def endpoint():
    """A loopback chat-completions API. It gives its `answer`, or none at all, and keeps what it was `asked`."""
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.asked.append((self.path, self.headers["Authorization"], question))
            if server.answer is None:
                over.wait()
                return
            status, body = server.answer
            self.send_response(status)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}/v1", []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        over.set()
        server.shutdown()


def written(write, *entries, known=None, **settings):
    usual = {"reader": "desk", "request": "Treaties", "in_full": True, "status": "new", "text": TREATY}
    rows = [
        usual | {"rank": at, "story_id": f"s{at}", "content_id": f"c{at:03}"} | row for at, row in enumerate(entries)
    ]
    content = articles(*(row["text"] for row in rows))
    known = WRITTEN_SUMMARIES.empty() if known is None else known
    return write_summaries(frame(REPORT_ENTRIES, rows), content, known, write, WritingSettings(model="m", **settings))


def test_a_summary_that_contradicts_its_citation_is_rejected():
    row = written(lambda prompt: "Sudland signed the treaty [1].", {}).row(0, named=True)
    assert (row["text"], row["outcome"]) == (None, "rejected")
    assert "Sudland" in row["cause"]


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("<think>Is it Sudland?</think>\nHere is a summary:\n**Norland** signed the treaty [1].", TREATY),
        (f"{TREATY} {TREATY} It will now", TREATY),
        ("", None),
    ],
)
def test_only_the_whole_sentences_of_a_reply_are_kept(reply, text):
    assert written(lambda prompt: reply, {})["text"].to_list() == [text]


def test_a_prompt_is_sent_once_and_only_for_full_entries():
    prompts = []

    def write(prompt):
        prompts.append(prompt)
        return TREATY

    entries = [{}, {"reader": "other"}, {"in_full": False, "text": "A headline's story."}]
    first = written(write, *entries)
    assert first["text"].to_list() == [TREATY] * 2
    assert written(write, *entries, known=first).equals(first)
    assert written(write, {"text": "Too early."}, since=DAY.replace(day=DAY.day + 1)).is_empty()
    assert len(prompts) == 1


def test_an_earlier_day_keeps_its_summary_while_the_article_supports_it():
    first, later = written(lambda prompt: TREATY, {}), DAY + timedelta(1)
    assert written(pytest.fail, {}, known=first, since=later).equals(first)
    revised = written(pytest.fail, {"text": "Sudland signed the treaty."}, known=first, since=later)
    assert revised.select("text", "outcome").rows() == [(None, "rejected")]


def test_an_update_is_written_from_what_is_new_alone():
    update = {"status": "update", "text": f"{TREATY} Then it withdrew.", "sentences": ["Then it withdrew."]}
    assert written(lambda prompt: TREATY, update)["outcome"].to_list() == ["rejected"]


def test_a_model_that_is_down_is_not_asked_for_every_entry():
    prompts = []

    def fail(prompt):
        prompts.append(prompt)
        raise ModelError("Down")

    rows = written(fail, *({"text": f"Story {at}."} for at in range(10)))
    assert (rows["cause"].to_list(), len(prompts)) == (["Down"] * 10, 3)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, f"Bad key {KEY}".encode()), "401 Unauthorized; check `api_key`"),
        ((307, b""), "307"),
        ((200, b"<html>"), "not a chat completion"),
        ((200, completion(None)), "not a chat completion"),
        ((200, b" " * 1_000_001), "limit of 1 MB"),
        (None, "limit of 0.3 s"),
    ],
    ids=["refused", "redirect", "html", "null", "huge", "silent"],
)
def test_an_endpoints_fault_is_named_without_the_key(endpoint, tmp_path, answer, cause):
    endpoint.answer = answer
    settings = WritingSettings(model="m", endpoint=endpoint.url, api_key=KEY, timeout=30 if answer else 0.3)
    with pytest.raises(ModelError, match=cause) as raised:
        open_writer(settings, tmp_path)("Hello")
    assert KEY not in str(raised.value)
    assert len(endpoint.asked) <= 1


def test_the_report_ships_while_the_endpoint_is_down_and_a_later_run_writes(home, endpoint, monkeypatch):
    monkeypatch.setenv("TLDR_ASSETS_WRITING__API_KEY", KEY)
    home.configure(writing={"model": "tiny-writer", "endpoint": f"{endpoint.url}/"}).drop(MONDAY, OIL_CUT, MATCH)
    endpoint.answer = 503, f"No capacity for {KEY}".encode()
    assert KEY not in home.call("run")
    assert "two million barrels" in home.report(MONDAY).read_text()
    assert "written_summaries" in home.stale()[str(MONDAY)]

    endpoint.answer = 200, completion(REWORDED)
    home.call("run")
    assert all(part in home.report(MONDAY).read_text() for part in (REWORDED, "tiny-writer"))
    assert not home.stale()
    home.call("run", "--from", MONDAY)

    _, (path, authorization, question) = endpoint.asked
    assert (path, authorization, question["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "tiny-writer")
    assert "Rovers" not in str(question)
    assert not [path for path in home.path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_stored_days_are_not_sent_unless_since_asks_for_them(home, endpoint):
    days = [MONDAY + timedelta(10 * at) for at in range(4)]
    endpoint.answer = 200, completion(REWORDED)

    def run(*new_days, **writing):
        for day in new_days:
            home.drop(day, {"title": OIL_CUT["title"], "text": f"{OIL_CUT['text']} It was {day}."})
        endpoint.asked.clear()
        home.configure(writing={"endpoint": endpoint.url, **writing} if writing else {}).call("run")
        return len(endpoint.asked), home.load("written_summaries", days[0], days[-1]).select("day", "model").rows()

    assert run(*days[:2], model="a") == (1, [(days[1], "a")])
    assert run(days[2], model="a") == (1, [(days[1], "a"), (days[2], "a")])
    assert run(model="b") == (1, [(days[1], "a"), (days[2], "b")])
    assert run(days[3]) == (0, [])
    assert run(model="b") == (1, [(days[3], "b")])
    assert not home.stale()
    assert run(model="b", since=str(days[1])) == (2, [(day, "b") for day in days[1:]])


def test_doctor_tries_the_endpoint(home, endpoint):
    endpoint.answer = 404, b""
    assert "check `model`" in home.configure(writing={"model": "m", "endpoint": endpoint.url}).call(
        "doctor", exit_code=1
    )


@pytest.mark.models
@pytest.mark.parametrize("model", ["HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small"])
def test_a_local_model_writes(model, tmp_path):
    rows = written(open_writer(WritingSettings(model=model), tmp_path), {"text": OIL_CUT["text"], "request": "Oil"})
    assert "oil" in rows["reply"][0].lower()
    assert "Summarise" not in rows["reply"][0]
