from datetime import date
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from tldr_assets import NotFoundError, SettingsError, StoreError
from tldr_assets.project.knowledge import Content, KnowledgeGraph, ReferenceNode, Request, Source, TldrEntry, User
from tldr_assets.project.knowledge.api import SHORTCUTS
from tldr_assets.project.knowledge.index import GraphIndex
from tldr_assets_tests.projects import OIL_CUT, OIL_FIELD
from tldr_assets_tests.servers.neo4j import emptied


@pytest.fixture(scope="module")
def graph(built_demo):
    return KnowledgeGraph(built_demo.path)


def name(graph, text):
    (found,) = graph.find(ReferenceNode, text=text)
    return found


def test_an_article_is_found_by_uid_title_url_and_date(graph, built_demo):
    content = built_demo.load("content")
    row = content.filter(pl.col("title").is_unique()).row(0, named=True)
    article = graph.get_by_uid(row["content_id"])
    assert isinstance(article, Content) and (article.text, article.date) == (row["text"], row["day"])
    assert graph.get_content_by_title(row["title"]) == graph.get_content_by_url(row["url"]) == article
    that_day = content.filter(day=row["day"])["content_id"].to_list()
    assert [each.uid for each in graph.get_content_by_date(str(row["day"]))] == that_day
    assert graph.neighbours(article, "IS_FROM") == graph.find(Source, name=row["source"])
    assert graph.neighbours(article, "IS_FROM", "in") == []
    assert len(graph.find(TldrEntry)) == built_demo.load("report_entries").height


def test_what_is_not_there_is_none_or_named(graph):
    assert graph.get_by_uid("absent") is graph.get_content_by_url("absent") is None
    for ask, cause in (
        (lambda: graph.neighbours("absent"), "no node with the uid 'absent'"),
        (lambda: graph.find(User, title="x"), "it has name, email"),
        (lambda: graph.neighbourhood(graph.find(User)[0].uid), "not a name"),
        (lambda: graph.neighbours(graph.find(User)[0], direction="sideways"), "out, in or both"),
    ):
        with pytest.raises(NotFoundError, match=cause):
            ask()
    with pytest.raises(StoreError, match="Cypher needs the graph to be on Neo4j"):
        graph.cypher_query("RETURN 1")


def test_a_neighbourhood_agrees_with_the_mentions(graph, built_demo):
    orvo = name(graph, "Orvo Systems")
    mentions = built_demo.load("mentions").select("day", "content_id", "reference_id").unique()
    its = mentions.filter(reference_id=orvo.uid).sort("day", "content_id")
    others = mentions.join(its, on="content_id", how="semi").filter(pl.col("reference_id") != orvo.uid)
    around = graph.neighbourhood(orvo, limit=100)
    assert [article.uid for article in around.articles] == its["content_id"].reverse().to_list()
    assert around.articles_by_day == dict(its["day"].value_counts().rows())
    known = {other.uid: articles for other, articles in around.related if not other.hypothesized}
    assert known == dict(others["reference_id"].value_counts().rows()) != {}
    assert {edge.properties["type"] for edge in around.links} == {"led by", "owns"}
    assert [request.title for request in around.requests] == ["Orvo Systems"]
    brief = graph.neighbourhood(orvo, limit=1)
    assert brief.articles == around.articles[:1] and brief.related[0][1] == max(dict(around.related).values())


def test_a_path_explains_and_takes_no_shortcut(graph):
    path = graph.shortest_path(name(graph, "Mira Castellan"), name(graph, "Kestrel Microworks"))
    assert [edge.properties["type"] for edge in path] == ["led by", "owns"]
    first, second = graph.neighbours(graph.find(User)[0], "REQUESTED_BY")[:2]
    assert len(graph.shortest_path(first, second, avoid=())) == 2
    assert graph.shortest_path(first, second, max_hops=2) is None


@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=12))
def test_paths_are_as_short_as_scipy_finds(pairs):
    nodes = pl.DataFrame({"uid": list("01234567"), "label": "Thing", "properties": "{}"})
    schema = dict.fromkeys(("source_id", "target_id", "type", "properties"), pl.String)
    index = GraphIndex(nodes, pl.DataFrame([(str(a), str(b), "TO", "{}") for a, b in pairs], schema, orient="row"))
    matrix = np.array([[(a, b) in pairs for b in range(8)] for a in range(8)])
    for end, hops in enumerate(shortest_path(matrix, directed=False, indices=0)):
        path = index.shortest_path(0, end, 10, ())
        assert (np.inf if path is None else len(path)) == hops
        if path is not None:
            ends = [{"0"}, *({edge.source.uid, edge.target.uid} for edge in index.edges(path)), {str(end)}]
            assert all(before & after for before, after in pairwise(ends))


def test_edits_show_at_once_in_every_open_graph_before_anything_is_built(home):
    graph, other = KnowledgeGraph(home.path), KnowledgeGraph(home.path)
    assert other.find(ReferenceNode) == other.find(Content) == []
    opec, vienna = graph.add_reference_node("OPEC", "org"), graph.add_reference_node("Vienna", "GPE", ["Wien"])
    graph.add_reference_edge(opec, vienna, "based in")
    graph.add_reference_edge(opec, vienna, "meets in")
    kim = graph.add_user("Kim", "kim@example.org")
    request = graph.add_request("kim", "Wien", "What happens in Wien?", exclude="opera")
    assert other.neighbours(kim) == [request] and other.get_by_uid(kim.uid).email == "kim@example.org"
    assert request.metadata["exclude"] == ["opera"]
    assert [edge.type for edge in other.shortest_path(request, opec)] == ["MENTIONED_IN", "REFERS_TO", "REFERENCE_EDGE"]

    graph.delete_reference_edge(opec, vienna, "based in")
    assert [edge.properties["type"] for edge in other.edges(vienna, "REFERENCE_EDGE")] == ["meets in"]
    with pytest.raises(NotFoundError, match="no such link"):
        graph.delete_reference_edge(vienna, opec)
    with pytest.raises(SettingsError, match=r"name: .*a letter or a digit"):
        graph.add_reference_node("--")
    graph.delete_request(request)
    graph.delete_user("desk")
    assert (other.find(User), other.find(Request)) == ([kim], [])


@pytest.mark.parametrize("store", ["parquet", "neo4j"])
def test_edits_survive_a_rebuild_and_runs_are_noticed(home, store, server):
    home.configure(map={"min_articles": 10_000}, graph=emptied(server(store)) if store == "neo4j" else None)
    graph = KnowledgeGraph(home.path)
    opec, norland = graph.add_reference_node("OPEC", "ORG"), graph.add_reference_node("Norland", "GPE")
    graph.add_reference_edge(norland, opec, "member of")
    assert graph.neighbourhood(opec).articles == []

    home.drop(date(2025, 3, 10), OIL_CUT, OIL_FIELD).call("run")
    assert {opec.uid, norland.uid} <= set(home.load("graph_nodes")["uid"])
    cut, field = (graph.get_content_by_title(article["title"]) for article in (OIL_CUT, OIL_FIELD))
    assert graph.neighbourhood(opec).articles == [cut]
    assert "REFERENCE_EDGE" in [edge.type for edge in graph.shortest_path(cut, field, avoid=["Story", *SHORTCUTS])]
    if store == "neo4j":
        found = graph.cypher_query(
            "MATCH (c:Content {title: $title}) RETURN c.uid AS uid, date(c.date) AS day, c", title=cut.title
        )
        assert found.select("uid", "day", pl.col("c").struct["text"]).rows() == [(cut.uid, cut.date, cut.text)]
        assert graph.cypher_query("MATCH (it:Absent) RETURN it.uid AS uid").columns == ["uid"]
        with pytest.raises(StoreError, match="read access mode"):
            graph.cypher_query("CREATE (:Note)")

    graph.delete_reference_node(opec)
    assert graph.get_by_uid(opec.uid) is None and graph.edges(norland, "REFERENCE_EDGE") == []
    home.call("run")
    assert opec.uid not in home.load("graph_nodes")["uid"]
