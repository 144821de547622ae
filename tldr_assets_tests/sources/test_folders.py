import json
import uuid
from datetime import date

import pytest

from tldr_assets.briefing.clean import clean_articles
from tldr_assets.errors import InputError
from tldr_assets.project.adding import add_files
from tldr_assets.project.collecting import collect_files
from tldr_assets.project.folder import Project
from tldr_assets.sources import lander, unfinished
from tldr_assets_tests.servers import free_port, s3


def collect(home):
    return collect_files(Project(home.path))


def content(home, column="title"):
    landing = Project(home.path).landing
    return sorted(clean_articles(landing.read(landing.days()))[column])


def line(title):
    return json.dumps({"title": title, "date": "2026-03-02"}) + "\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "news").mkdir()
    (tmp_path / "news/a.jsonl").write_text(line("From the folder"))
    return tmp_path / "news"


@pytest.fixture
def bucket(server, monkeypatch):
    import boto3

    for name, value in s3.environment(server("s3")).items():
        monkeypatch.setenv(name, value)
    client, name = boto3.client("s3", endpoint_url=server("s3")), uuid.uuid4().hex
    client.create_bucket(Bucket=name)
    return name, lambda key, text: client.put_object(Bucket=name, Key=key, Body=text.encode())


def test_a_folder_is_added_once_and_collected_as_it_grows(home, folder):
    add_files(Project(home.path), str(folder))
    assert "already" in add_files(Project(home.path), f"{folder}/../news/")[0]
    assert [each.status for each in collect(home).health] == ["ok"]
    assert [each.status for each in collect(home).health] == ["empty"]
    (folder / "b.jsonl").write_text(line("Later"))
    assert (collect(home).files, content(home)) == (1, ["From the folder", "Later"])


def test_a_missing_folder_is_named_stops_nothing_and_is_tried_again(home, folder):
    home.configure(folders=[str(folder)]).drop("2026-03-02", {"title": "From the inbox"})
    away = folder.rename(folder.with_name("away"))
    [health] = collect(home).health
    assert (health.source, health.status) == (str(folder), "failed") and "no such folder" in health.cause
    assert content(home) == ["From the inbox"]
    away.rename(folder)
    assert collect(home).new == 1


def test_a_folder_that_holds_the_project_does_not_take_in_its_reports(home, folder):
    home.report("2026-03-02", "desk.md").parent.mkdir(parents=True)
    home.report("2026-03-02", "desk.md").write_text("# Report\n\nWords.")
    add_files(Project(home.path), str(folder.parent))
    assert (collect(home).refused, content(home)) == ([], ["From the folder"])


@pytest.mark.parametrize("source", ["nowhere", "s3://key:hush@bucket/x", '{"repo_type": "s3", "prefix": "hush"}'])
def test_what_cannot_be_a_source_is_not_added_and_no_secret_is_quoted(home, source):
    with pytest.raises(InputError) as raised:
        add_files(Project(home.path), source)
    assert "hush" not in str(raised.value) and not Project(home.path).settings.folders


def test_mapping_a_column_replaces_what_was_misread_without_it(home, folder):
    (folder / "a.jsonl").write_text('{"title": "Port reopens", "story": "Ice went.", "when": "2026-03-02"}\n')
    collect(home.configure(folders=[str(folder)]))
    collect(home.configure(folders=[{"path": str(folder), "columns": {"text": "Story", "date": "When"}}]))
    assert (content(home, "text"), content(home, "day")) == (["Ice went."], [date(2026, 3, 2)])


def test_an_edited_document_is_a_revision_and_a_renamed_one_is_nothing_new(home):
    note = home.path / "data/inbox/note.md"
    note.write_text("# Port reopens\n\nThe port reopened on Monday.")
    collect(home)
    note.write_text("# Port reopens\n\nThe port reopened on Monday at noon.")
    assert collect(home).revised == 1
    note.rename(note.with_name("port.md"))
    collect(home)
    assert content(home, "text") == ["The port reopened on Monday at noon."]


def test_the_last_row_of_a_growing_csv_waits(home, monkeypatch):
    table = home.path / "data/inbox/a.csv"
    table.write_text("title,text\nOne,Whole.\nTwo,Cut sh")
    monkeypatch.setattr(unfinished.time, "sleep", lambda _: table.write_text(table.read_text() + "ort, no"))
    collect(home)
    assert content(home, "text") == ["Whole."]
    table.write_text("title,text\nOne,Whole.\nTwo,Cut short no more.\n")
    collect(home)
    assert content(home, "text") == ["Cut short no more.", "Whole."]


@pytest.mark.parametrize(
    ("rest", "texts"), [("ort no more.\n", ["Cut short no more."]), ("\nB,Next\n", ["Cut sh", "Next"])]
)
def test_a_row_cut_by_a_writers_long_pause_is_replaced_and_a_whole_one_stays(home, monkeypatch, rest, texts):
    monkeypatch.setattr(unfinished, "QUIET_SECONDS", 0)
    table = home.path / "data/inbox/a.csv"
    table.write_text("title,text\nA,Cut sh")
    collect(home)
    assert content(home, "text") == ["Cut sh"]
    table.write_text(table.read_text() + rest)
    collect(home)
    assert content(home, "text") == texts


def test_refusals_past_those_kept_are_counted(home, monkeypatch):
    monkeypatch.setattr(lander, "MAX_REFUSALS", 3)
    (home.path / "data/inbox/a.jsonl").write_text(line("Good") + "broken\n" * 10)
    assert sum(each.items for each in collect(home).refused) == 10
    assert Project(home.path).landing.refusals([date(2026, 3, 2)])["items"].sum() == 10


def test_an_s3_prefix_is_collected_like_a_folder(home, bucket):
    name, put = bucket
    put("news/2026-03-02/a.txt", "Dated by its folder\n\nWords.")
    for key in ("news/b.jsonl", "news-old/c.jsonl", "news/_temporary/d.jsonl"):
        put(key, line(key))
    add_files(Project(home.path), f"s3://{name}/news/")
    assert (collect(home).files, collect(home).files) == (2, 0)
    assert (content(home), set(content(home, "day"))) == (["Dated by its folder", "news/b.jsonl"], {date(2026, 3, 2)})


def test_a_bucket_out_of_reach_is_named_and_stops_nothing(home, monkeypatch):
    for name, value in s3.environment(f"http://127.0.0.1:{free_port()}").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("time.sleep", lambda _: None)  # between the client's attempts
    collected = collect(home.configure(folders=["s3://news"]).drop("2026-03-02", {"title": "Here"}))
    assert collected.new == 1 and "doesn't answer" in collected.health[0].cause


def test_a_repo_configs_keys_are_used_and_copied_nowhere(home, bucket, tmp_path, monkeypatch):
    name, put = bucket
    put("repo/content/a.txt", "# title: Dam opens\n# date: 03/02/2026\nAcme opened a dam.")
    put("repo/request/a.txt", "# title: Water\n# user: Kim\nTrack dams.")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-key")
    keys = {"aws_access_key_id": s3.ACCESS_KEY, "aws_secret_access_key": s3.SECRET_KEY}
    (config := tmp_path / "repo.json").write_text(
        json.dumps({"repo_type": "s3", "bucket": name, "prefix": "repo"} | keys)
    )
    printed = home.call("add", config) + home.call("run")
    assert home.report("2026-03-02", "Kim.html").exists() or home.report("2026-03-02", "kim.html").exists()
    stored = b"".join(path.read_bytes() for path in home.path.rglob("*") if path.is_file())
    assert s3.SECRET_KEY.encode() not in stored + printed.encode()
