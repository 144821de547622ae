import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import dagster as dg
import polars as pl
import pytest
from opensearchpy import OpenSearch

from tldr_assets.errors import SettingsError, StoreError
from tldr_assets.project.folder import Project
from tldr_assets.stores.opensearch import AliasedIndex
from tldr_assets.tables.intake import CONTENT
from tldr_assets_tests.servers import HOST, free_port

FIELDS = {"mark": {"type": "integer"}}


@pytest.fixture
def client(server):
    return OpenSearch(server("opensearch"), timeout=60)


@pytest.fixture
def alias():
    return f"test-{uuid.uuid4().hex}"


def documents(mark, ids="abc"):
    return [pl.DataFrame({"_id": key, "mark": [mark]}) for key in ids]


def held(client, alias, field="mark"):
    return sorted(hit["_source"][field] for hit in client.search(index=alias, size=500)["hits"]["hits"])


def test_a_polling_reader_sees_the_old_index_and_then_the_new(server, client, alias):
    index, seen = AliasedIndex(server("opensearch"), alias), set()
    assert index.notes() is None
    index.rebuild(FIELDS, documents(1))
    with ThreadPoolExecutor() as pool:
        rebuilt = pool.submit(index.rebuild, FIELDS, documents(2, "cd"), {"by": "second"})
        while not rebuilt.done():
            seen.add(tuple(held(client, alias)))
    assert (rebuilt.result(), seen | {tuple(held(client, alias))}) == (2, {(1, 1, 1), (2, 2)})
    index.update(documents(3, "de"))
    assert (held(client, alias), index.notes()) == ([2, 3, 3], {"by": "second"})


def test_a_rebuild_that_fails_leaves_the_old_index_and_the_next_clears_up(server, client, alias):
    index = AliasedIndex(server("opensearch"), alias)
    index.rebuild(FIELDS, documents(1))
    with pytest.raises(StoreError, match=r"refused the document a: .*mark"):
        index.rebuild(FIELDS, documents("many"))
    assert held(client, alias) == [1, 1, 1]
    index.rebuild(FIELDS, documents(2))
    assert len(client.indices.get(index=f"{alias}-*")) == 1


def test_indices_that_others_made_are_never_touched(server, client, alias):
    theirs = f"{alias}-theirs"
    client.index(index=theirs, body={"mark": 7}, refresh=True)
    with pytest.raises(StoreError, match="didn't make"):
        AliasedIndex(server("opensearch"), theirs).rebuild(FIELDS, documents(1))
    AliasedIndex(server("opensearch"), alias).rebuild(FIELDS, documents(1))
    assert held(client, theirs) == [7]


def test_the_asset_exists_only_when_configured_and_follows_the_stored_days(server, client, alias, demo_copy):
    key = dg.AssetKey("opensearch_index")
    assert key not in demo_copy.definitions().resolve_all_asset_keys()
    assert "no search server" in demo_copy.call("reindex", exit_code=1)
    demo_copy.configure(search={"url": server("opensearch"), "index": alias})
    assert demo_copy.definitions().resolve_job_def("reindex").execute_in_process().success
    assert held(client, alias, "title") == sorted(demo_copy.load("content")["title"])
    assert client.count(index=alias, q="title:striking AND published_at:[2026-03-06 TO *]")["count"] > 0
    assert "wrote 0 articles" in demo_copy.call("reindex")

    day, store = date(2026, 3, 4), Project(demo_copy.path).store(CONTENT.role)
    store.write(CONTENT, {day: store.read(CONTENT, [day]).head(2).with_columns(title=pl.lit("New"))}, {day: "edited"})
    (demo_copy.path / "data/tables/content/2026-03-05.parquet").unlink()
    assert "wrote 2 articles" in demo_copy.call("reindex")
    assert held(client, alias, "title") == sorted(demo_copy.load("content")["title"])
    assert "wrote 0 articles" in demo_copy.call("reindex")
    shutil.rmtree(demo_copy.path / "data/tables/content")
    demo_copy.call("reindex")
    assert held(client, alias) == []


def test_a_server_that_is_down_is_named_without_the_secret(home, caplog):
    home.configure(search={"url": f"http://admin:hunter2@{HOST}:{free_port()}"})
    said = home.call("reindex", exit_code=1)
    assert "doesn't answer" in said
    assert "hunter2" not in said + caplog.text
    with pytest.raises(SettingsError, match="write / as %2F"):
        AliasedIndex(f"http://admin:12/hunter2@{HOST}", "articles")
