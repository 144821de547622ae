"""What a real Neo4j holds after our writes, seen through Cypher and through OpenTLDR."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tldr_assets import SettingsError, StoreError, TableError
from tldr_assets.project.build import split_days
from tldr_assets.stores.neo4j import open_graph_store
from tldr_assets.stores.neo4j.connection import connect
from tldr_assets.stores.neo4j.elements import Elements
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES
from tldr_assets_tests.frames import frame
from tldr_assets_tests.servers import HOST, free_port
from tldr_assets_tests.servers.neo4j import emptied

DAYS = MONDAY, TUESDAY, WEDNESDAY = [date(2025, 3, day) for day in (10, 11, 12)]


class Database:
    def __init__(self, url):
        self.url = emptied(url)
        self.store = open_graph_store(url, {})

    def run(self, query):
        return connect(self.url, {}).transact(lambda tx: tx.run(query).values())

    def write_nodes(self, day, nodes, label="Content"):
        rows = [{"day": day, "uid": uid, "label": label, "properties": json.dumps(it)} for uid, it in nodes.items()]
        self.store.write(GRAPH_NODES, {day: frame(GRAPH_NODES, rows)}, {day: "".join(nodes)})

    def write_edges(self, day, edges):
        common = {"day": day, "type": "CITES", "source_label": "Content", "target_label": "Content"}
        rows = [common | {"source_id": a, "target_id": b, "properties": json.dumps(it)} for (a, b), it in edges.items()]
        self.store.write(GRAPH_EDGES, {day: frame(GRAPH_EDGES, rows)}, {day: "".join(edges)})

    def nodes(self):
        return _shown(self.run("MATCH (it:Content) RETURN it.uid, properties(it)"))

    def edges(self):
        return _shown(self.run("MATCH (a)-[it]->(b) RETURN a.uid + b.uid, properties(it)"))


def _shown(rows):
    assert len(rows) == len(dict(rows))
    plumbing = ("uid", "tldr_uid", "tldr_days", "metadata")
    return {uid: {name: value for name, value in it.items() if name not in plumbing} for uid, it in rows}


@pytest.fixture
def database(server):
    return Database(server("neo4j"))


PROPERTIES = st.dictionaries(st.sampled_from(["title", "score"]), st.integers(0, 9))
WRITES = st.one_of(
    st.tuples(st.just("nodes"), st.sampled_from(DAYS), st.dictionaries(st.sampled_from("abc"), PROPERTIES)),
    st.tuples(
        st.just("edges"), st.sampled_from(DAYS), st.dictionaries(st.sampled_from(["ab", "ba", "cc"]), PROPERTIES)
    ),
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(WRITES, min_size=5, max_size=10))
def test_the_graph_is_the_stored_days_with_the_latest_on_top_whatever_the_order(database, writes):
    emptied(database.url)
    stored = {"nodes": {}, "edges": {}}
    for table, day, rows in writes:
        getattr(database, f"write_{table}")(day, rows)
        stored[table][day] = rows
    nodes, edges = ({k: v for day in sorted(days) for k, v in days[day].items()} for days in stored.values())
    assert database.edges() == edges
    assert database.nodes() == {end: {} for edge in edges for end in edge} | nodes


def test_a_node_shows_an_earlier_day_again_when_the_latest_drops_it(database):
    for day, properties in ((WEDNESDAY, {"score": 3}), (MONDAY, {"title": "1"}), (TUESDAY, {"title": "2"})):
        database.write_nodes(day, {"a": properties})
    assert database.nodes() == {"a": {"score": 3}}
    database.write_nodes(WEDNESDAY, {})
    assert database.nodes() == {"a": {"title": "2"}}


def test_what_others_wrote_stays_though_our_text_goes(database):
    database.run("CREATE (:Content:CitableNode {uid: 'theirs', title: 'Theirs'}), (:Source {uid: 'a'})")
    database.write_nodes(MONDAY, {uid: {"title": "Ours"} for uid in "abcde"})
    database.write_edges(MONDAY, {"ab": {}, "de": {}})
    database.run(
        "MATCH (a:Content {uid: 'a'}), (b {uid: 'b'}), (c {uid: 'c'}), (d {uid: 'd'}) "
        "CREATE (a)-[:CITES {by: 'them'}]->(b) SET c.starred = true, d:Pinned"
    )
    database.write_nodes(MONDAY, {"c": {"title": "Edited"}})
    assert database.nodes()["c"] == {"title": "Edited", "starred": True}

    database.write_nodes(MONDAY, {})
    database.write_edges(MONDAY, {})
    assert database.nodes() == {"theirs": {"title": "Theirs"}, "a": {}, "b": {}, "c": {"starred": True}, "d": {}}
    assert database.edges() == {"ab": {"by": "them"}}
    assert database.run("MATCH (it:Source) RETURN properties(it)") == [[{"uid": "a"}]]


def test_someone_elses_node_with_our_uid_is_not_ours(database):
    database.run("CREATE (:Content {uid: 'a', title: 'Theirs'})")
    database.write_nodes(MONDAY, {"a": {"title": "Ours"}})
    database.write_nodes(MONDAY, {})
    assert database.nodes() == {"a": {"title": "Theirs"}}


def test_a_write_that_is_cut_short_leaves_the_previous_day_whole(database, monkeypatch):
    database.write_nodes(MONDAY, {"a": {"title": "Old"}, "b": {}})
    before, remove = database.store.read(GRAPH_NODES, [MONDAY]), Elements.remove

    def die_after(*arguments):
        remove(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(Elements, "remove", die_after)
    with pytest.raises(KeyboardInterrupt):
        database.write_nodes(MONDAY, {"a": {"title": "New"}, "c": {}})
    assert database.nodes() == {"a": {"title": "Old"}, "b": {}}
    assert database.store.fingerprints(GRAPH_NODES) == {MONDAY: "ab"}
    assert_frame_equal(database.store.read(GRAPH_NODES, [MONDAY]), before)


def test_writers_at_once_end_as_one_of_them_would(database):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda uid: database.write_nodes(MONDAY, {uid: {}, "z": {"title": uid}}), "abcdefgh"))
    last = database.store.fingerprints(GRAPH_NODES)[MONDAY][0]
    assert database.nodes() == {last: {}, "z": {"title": last}}


def test_writing_a_day_again_restores_what_was_deleted(database):
    for _ in range(2):
        database.run("MATCH (it:Content) DETACH DELETE it")
        database.write_nodes(MONDAY, {"a": {"title": "A"}})
    assert database.nodes() == {"a": {"title": "A"}}


def test_text_stays_text_and_nested_values_become_json(database):
    text = "`}) $day ' \" \\u0060 \n 🛢"
    database.write_nodes(MONDAY, {text: {"title": text, "tags": ["x"], "mixed": [1, "x"], "metadata": {"a": None}}})
    assert database.nodes() == {text: {"title": text, "tags": ["x"], "mixed": '[1,"x"]'}}
    assert database.run("MATCH (it:Content:CitableNode) RETURN it.metadata") == [['{"a":null}']]
    with pytest.raises(TableError, match="can't be a label"):
        database.write_nodes(MONDAY, {"a": {}}, label="Two` words")


def test_a_newer_format_is_neither_read_nor_overwritten(database):
    database.write_nodes(MONDAY, {"a": {}})
    database.run("MATCH (it:TldrAssetsStore|TldrAssetsDay) SET it.format = 99")
    for use in (
        lambda: database.store.fingerprints(GRAPH_NODES),
        lambda: database.store.read(GRAPH_NODES, [MONDAY]),
        lambda: database.write_nodes(TUESDAY, {}),
    ):
        with pytest.raises(StoreError, match="newer tldr-assets"):
            use()


def test_a_claim_is_replaced_only_by_its_holder(database):
    store = database.store
    assert store.claim() == ""
    assert store.replace_claim("", "one") and not store.replace_claim("", "two")
    database.write_nodes(MONDAY, {"a": {}})
    assert store.claim() == "one"


def test_the_variables_give_what_the_url_leaves_out(database):
    real = connect(database.url, {})
    variables = {"NEO4J_CONNECTION": real.address, "NEO4J_PASSWORD": real.password, "NEO4J_DATABASE": "neo4j"}
    assert connect("neo4j://", variables).address == real.address
    database.write_nodes(MONDAY, {"a": {}})
    assert open_graph_store("neo4j://", variables).fingerprints(GRAPH_NODES) == {MONDAY: "a"}


def test_the_url_outranks_the_variables_and_its_password_needs_no_escaping():
    variables = {"NEO4J_CONNECTION": "bolt://other.example", "NEO4J_USERNAME": "other", "NEO4J_PASSWORD": "other"}
    for password in ("p@ss/w#rd:", "p%40ss%2Fw%23rd%3A"):
        read = connect(f"neo4j+s://kim:{password}@graph.example:7000/news", variables)
        assert (str(read), read.user, read.password) == ("neo4j+s://graph.example:7000/news", "kim", "p@ss/w#rd:")
    with pytest.raises(SettingsError, match="should be a URL") as raised:
        connect("neo4j://kim:hunter22@graph.example:99999", {})
    assert "hunter22" not in str(raised.value)


def test_a_fault_is_one_message_without_the_secret(database, caplog):
    real = connect(database.url, {})
    for url, cause in (
        (database.url.replace(real.password, "hunter22"), "refused the login of 'neo4j'"),
        (f"neo4j://neo4j:hunter22@{HOST}:{free_port()}", f"Can't reach Neo4j at neo4j://{HOST}"),
        (f"{database.url}/absent", "no such database"),
    ):
        with pytest.raises(StoreError, match=cause) as raised:
            open_graph_store(url, {}).fingerprints(GRAPH_NODES)
        assert not any(secret in str(raised.value) + caplog.text for secret in ("hunter22", real.password))


def test_opentldr_reads_the_demo(database, built_demo, server, tmp_path):
    for table in (GRAPH_EDGES, GRAPH_NODES):
        rows = built_demo.load(table.name)
        days = rows["day"].unique().sort(descending=True).to_list()
        database.store.write(table, split_days(rows, days), dict.fromkeys(days, "demo"))
    ours = connect(database.url, {})
    variables = {"CONNECTION": ours.address, "USERNAME": ours.user, "PASSWORD": ours.password, "DATABASE": "neo4j"}
    client = subprocess.run(
        [server("opentldr"), "-I", Path(__file__).with_name("opentldr_client.py")],
        env={f"NEO4J_{name}": value for name, value in variables.items()},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert client.returncode == 0, client.stderr
    read = json.loads(client.stdout.splitlines()[-1])

    def load(name):
        return built_demo.load(name).with_columns(pl.col("day").cast(pl.String))

    content = load("content")
    expected = content.select("day", "content_id", "title", "text", "url", "source").rows()
    assert sorted(map(tuple, read["content"])) == expected
    asked = [(each["reader"], each["request"], each["text"]) for each in read["requests"]]
    assert sorted(asked) == sorted(load("requests").select("reader", "request", "text").unique().rows())
    entries = load("report_entries").join(content.select("content_id", link="url"), on="content_id")
    for request in read["requests"]:
        whose = {"reader": request["reader"], "request": request["request"]}
        matches = load("matches").filter("relevant", **whose)
        assert dict(request["recommended"]) == dict(matches.select("content_id", "score").rows())
        told = entries.filter(**whose).select("day", "headline", "link", "summary", "content_id", "score", "status")
        assert sorted(tuple(entry.values()) for entry in request["entries"]) == sorted(told.rows())
    assert sum(len(request["entries"]) for request in read["requests"]) == entries.height > 0
    assert ["Orvo Systems"] in [request["names"] for request in read["requests"]]
    assert read["path"] == ["Mira Castellan", "Orvo Systems", "Kestrel Microworks"]
