import io
import json
from datetime import date

import polars as pl
import pytest

from tldr_assets.errors import NotFoundError, StoreError
from tldr_assets.project import forgetting
from tldr_assets.project.collecting import collect_files, collect_live
from tldr_assets.project.folder import Project
from tldr_assets.sources.dead_letters import DEAD_LETTERS, DeadLetter, keep
from tldr_assets.sources.records import Refusal
from tldr_assets.stores.files import LocalFiles
from tldr_assets.stores.neo4j.connection import connect
from tldr_assets.stores.postgres.database import Database
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.map import MAP_MODEL
from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD, Home, assert_same_tables
from tldr_assets_tests.servers import neo4j, postgres, s3
from tldr_assets_tests.sites import rss, serving

DAY, NEXT_DAY = "2026-03-02", "2026-03-03"
LEAK = {"title": "Zanzibarite crude oil memo", "text": "Zanzibarite will cut crude oil production, OPEC was told."}


def withdraw(home, target):
    project = Project(home.path)
    collect_files(project)
    forgetting.forget(project, forgetting.select(project, target))


def landed(home, *columns):
    project = Project(home.path)
    collect_files(project)
    return sorted(project.landing.read(project.landing.days()).select(columns or "title").rows())


def text_of(name, data):
    return (str(pl.read_parquet(io.BytesIO(data)).rows()).encode() if name.endswith(".parquet") else data).lower()


def holders(home, word):
    """The project's files that have the word in them, the inbox's aside."""
    paths = (path for path in home.path.rglob("*") if path.is_file() and path.parent.name != "inbox")
    return {
        path.relative_to(home.path).parts[1] for path in paths if word.encode() in text_of(path.name, path.read_bytes())
    }


def test_a_forgotten_file_leaves_no_trace_stays_out_and_can_be_let_back(home, tmp_path):
    never = Home.create(tmp_path / "never")
    for each in (home, never):
        each.drop(DAY, OIL_CUT, MATCH).drop(NEXT_DAY, OIL_FIELD)
    home.drop(DAY, LEAK, LEAK | {"date": "2026-02-27"}, LEAK | {"date": "Zanzibarite day"}, name="memo").call("run")
    assert holders(home, "zanzibarit") == {"landing", "tables", "reports", "dagster"}
    assert "Would forget 2 items and 1 refusal on 2 days" in home.call("forget", "--dry-run", "memo.jsonl")

    assert "forget --undo" in home.call("forget", home.path / "data/inbox/memo.jsonl")
    (home.path / "data/inbox/memo.jsonl").rename(home.path / "data/inbox/renamed.jsonl")
    home.call("run")
    assert holders(home, "zanzibarit") == set()
    never.call("run")
    assert_same_tables(home, never)

    assert "data/inbox/memo.jsonl" in home.call("forget", "--list")
    home.call("forget", "--undo", "data/inbox/memo.jsonl")
    assert home.load("content")["title"].to_list().count(LEAK["title"]) == 2


@pytest.mark.parametrize("target", ["http://www.leak.test/memo/?utm_source=x", "the LEAK"])
def test_a_link_or_an_outlet_withdraws_only_its_items(home, target):
    home.drop(DAY, OIL_CUT, LEAK | {"url": "https://leak.test/memo", "source": "The Leak"})
    withdraw(home, target)
    home.drop(DAY, OIL_CUT, LEAK | {"url": "https://leak.test/memo", "source": "The Leak", "views": 2})
    assert landed(home) == [(OIL_CUT["title"],)]


def test_forgetting_a_file_keeps_other_files_versions_and_later_revisions_follow_on(home):
    for name, ending in [("a", ""), ("b", " More."), ("c", " More. And more.")]:
        home.drop(DAY, OIL_CUT | {"url": "https://a.test/1", "text": OIL_CUT["text"] + ending}, name=name)
        if name == "b":
            withdraw(home, "a.jsonl")
    assert landed(home, "revision", "origin") == [(1, "data/inbox/b.jsonl"), (2, "data/inbox/c.jsonl")]


def test_a_forgotten_feeds_items_stay_out_until_undone_and_its_token_is_not_kept(home):
    with serving() as site:
        home.configure(feeds=[url := f"{site.url}/feed?token=hush"])
        site.put("/feed", rss({"title": "Leak"}))
        collect_live(Project(home.path))
        withdraw(home, url)
        site.put("/feed", rss({"title": "Leak"}, {"title": "Later"}))
        collect_live(Project(home.path))
        assert landed(home) == [("Later",)]
        assert not any(b"hush" in path.read_bytes() for path in (home.path / "data/state").rglob("*.json"))
        forgetting.undo(Project(home.path), url)
        collect_live(Project(home.path))
    assert landed(home) == [("Later",), ("Leak",)]


def test_a_file_is_forgotten_by_its_new_name(home):
    landed(home.drop(DAY, LEAK, name="old"))
    (home.path / "data/inbox/old.jsonl").rename(home.path / "data/inbox/new.jsonl")
    withdraw(home, "new.jsonl")
    assert landed(home) == []


def test_the_next_collection_finishes_a_forget_that_was_cut_short(home, monkeypatch):
    landed(home.drop(DAY, OIL_CUT).drop(DAY, LEAK, name="memo"))

    def fail(self, name):
        raise StoreError("Killed")

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(LocalFiles, "delete", fail)
        withdraw(home, "memo.jsonl")
    assert landed(home) == [(OIL_CUT["title"],)]


@pytest.mark.parametrize("is_anchor", [True, False])
def test_the_map_is_dropped_only_if_a_forgotten_article_is_one_of_its_anchors(demo_copy, is_anchor):
    store = Project(demo_copy.path).store("lake")
    anchors = store.read(EMBEDDINGS, [date(2026, 3, 2 if is_anchor else 8)]).select("vector").with_row_index("anchor")
    model = store.read(MAP_MODEL, [UNDATED]).head(1).drop("anchor", "vector").with_columns(method=pl.lit("umap"))
    store.write(MAP_MODEL, {UNDATED: MAP_MODEL.conform(anchors.join(model, how="cross"))}, {UNDATED: "fit"})
    withdraw(demo_copy, "2026-03-02.jsonl")
    assert store.read(MAP_MODEL, [UNDATED]).is_empty() == is_anchor


@pytest.mark.parametrize("target", ["elsewhere.jsonl", "", "https://a.test/"])
def test_a_name_that_matches_nothing_withdraws_nothing(home, target):
    with pytest.raises(NotFoundError):
        withdraw(home.drop(DAY, OIL_CUT), target)
    assert len(landed(home)) == 1


def test_nothing_of_a_forgotten_file_is_left_on_the_servers(home, server, monkeypatch):
    monkeypatch.setenv("TLDR_DAGSTER_STORAGE", "")  # so that it is put back
    warehouse, dagster = (postgres.new_database(server("postgres")) for _ in range(2))
    lake, graph = s3.new_lake(server("s3"), monkeypatch), neo4j.emptied(server("neo4j"))
    home.configure(lake=lake, warehouse=warehouse, graph=graph, stores={"dagster": dagster})

    def rows_in(url):
        with Database(url).transaction() as cursor:
            tables = cursor.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
            return [cursor.execute(f'SELECT * FROM "{name}"').fetchall() for (name,) in tables]

    def servers_with(word):
        files, nodes = Project(home.path).lake, "MATCH (it) RETURN properties(it)"
        held = {
            "lake": [text_of(name, files.read(name)) for name in files.names("")],
            "warehouse": rows_in(warehouse),
            "dagster": rows_in(dagster),
            "graph": [connect(graph, {}).transact(lambda tx: tx.run(nodes).value()), home.load("graph_nodes").rows()],
        }
        return {name for name, contents in held.items() if word in repr(contents).lower()}

    home.drop(DAY, MATCH).drop(DAY, LEAK, LEAK | {"date": "Zanzibarite day"}, name="memo").call("run")
    assert servers_with("zanzibarit") == {"lake", "warehouse", "dagster", "graph"}
    home.call("forget", "memo.jsonl")
    assert servers_with("zanzibarit") == set()
    assert (home.load("matches").height, home.stale()) == (1, {})


@pytest.mark.parametrize(("target", "left"), [("kafka:news", []), ("https://leak.test/memo", ["plain words"])])
def test_dead_letters_go_with_their_topic_or_with_the_item_whose_text_they_hold(home, target, left):
    project, values = Project(home.path), [json.dumps(LEAK | {"date": "soon"}), "plain words"]
    landed(home.drop(DAY, OIL_CUT, LEAK | {"url": "https://leak.test/memo"}))
    letters = [DeadLetter("kafka:news", f"offset {at}", "is bad", value.encode()) for at, value in enumerate(values)]
    keep(project.lake, DEAD_LETTERS, letters)
    refusals = [Refusal("kafka:news/1", each.place, each.cause, each.value.decode()) for each in letters]
    project.landing.add_refusals(day := date.fromisoformat(DAY), "kafka:news/1", refusals)

    withdraw(home, target)
    files = (home.path / "data" / DEAD_LETTERS).iterdir()
    assert [json.loads(line)["value"] for file in files for line in file.read_text().splitlines()] == left
    assert project.landing.refusals([day])["raw"].to_list() == left
