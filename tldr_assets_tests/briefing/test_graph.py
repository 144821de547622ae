import json
import re
from dataclasses import fields
from datetime import timedelta
from pathlib import Path

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tldr_assets.briefing.graph import GraphInputs, graph_of_day
from tldr_assets.briefing.graph.names import hypothesize
from tldr_assets.briefing.reference import reference_table
from tldr_assets.settings.reference import KnownName
from tldr_assets.tables import table_named
from tldr_assets.tables.matching import REQUESTS
from tldr_assets.tables.names import MENTIONS
from tldr_assets_tests.frames import DAY, frame


def mentions(*rows):
    """Each is the days before `DAY`, the article, the text and the type."""
    names = ("day", "content_id", "text", "type")
    return frame(MENTIONS, [dict(zip(names, (DAY - timedelta(back), *rest), strict=True)) for back, *rest in rows])


def graph(**frames):
    empty = {each.name: table_named(each.name).empty() for each in fields(GraphInputs)}
    return graph_of_day(DAY, GraphInputs(**empty | frames))


def test_every_edge_joins_two_nodes_with_its_labels(built_demo):
    nodes, edges = built_demo.load("graph_nodes"), built_demo.load("graph_edges")
    for end in ("source", "target"):
        assert edges.join(
            nodes, left_on=[f"{end}_id", f"{end}_label"], right_on=["uid", "label"], how="anti"
        ).is_empty()
    assert {"REFERS_TO", "REFERENCE_EDGE", "FOLLOWS", "HAS_TOPIC", "SUMMARIZES", "FOCUS_ON"} <= set(edges["type"])


def test_each_entry_leads_to_its_quoted_article(built_demo):
    edges = built_demo.load("graph_edges")
    based_on, recommends = (edges.filter(pl.col("type") == kind) for kind in ("BASED_ON", "RECOMMENDS"))
    reached = based_on.join(recommends, left_on="target_id", right_on="source_id")["target_id_right"]
    assert sorted(reached) == sorted(built_demo.load("report_entries")["content_id"])


def test_the_browser_style_captions_every_label_with_a_property_that_it_has(built_demo):
    style = (Path(__file__).parents[2] / "docs" / "graph.grass").read_text()
    captions = dict(re.findall(r'node\.(\w+) {[^"]*"{(\w+)}"', style))
    for label, properties in built_demo.load("graph_nodes").select("label", "properties").iter_rows():
        assert captions[label] in json.loads(properties)


def test_the_order_of_rows_does_not_matter(built_demo):
    day = built_demo.load("content")["day"].max()
    frames = {each.name: built_demo.load(each.name, day, day) for each in fields(GraphInputs)}
    frames["mentions"] = built_demo.load("mentions")
    shuffled = graph_of_day(day, GraphInputs(**{name: rows.reverse() for name, rows in frames.items()}))
    for table, rows in (("graph_nodes", shuffled.nodes()), ("graph_edges", shuffled.edges())):
        assert_frame_equal(rows, built_demo.load(table, day, day).drop("day"), check_row_order=False)


def test_a_name_in_two_articles_is_hypothesized_under_its_commonest_spelling_and_type():
    names, referring = hypothesize(
        mentions(
            *[(0, "a", "SAO PAULO", "ORG"), (0, "b", "São Paulo", "GPE"), (3, "c", "São Paulo", "GPE")],
            *[(0, "a", "U.S.", "GPE"), (0, "a", "US", "GPE"), (1, "d", "Oslo", "GPE"), (2, "e", "Oslo", "GPE")],
        ),
        DAY,
    )
    assert names.rows() == [("name/sao paulo", "São Paulo", "GPE")]
    assert sorted(referring["content_id"]) == ["a", "b", "c"]


def test_a_surname_goes_with_the_one_person_in_its_article_who_has_it():
    people = ["a:Ann Holt", "a:Holt", "b:Ann Holt", "c:Bo Holt", "c:Holt", "d:Ann Holt", "d:Cy Holt", "d:Holt"]
    names, referring = hypothesize(mentions(*((0, *each.split(":"), "PERSON") for each in people)), DAY)
    assert names["name"].to_list() == ["Ann Holt"]
    assert referring.filter(text="Holt")["content_id"].to_list() == ["a"]


@settings(max_examples=25)
@given(st.lists(st.integers(0, 12), max_size=5), st.integers(0, 4))
def test_over_the_days_a_mention_is_linked_if_another_lies_within_a_look_back_of_it(ages, look_back):
    every = mentions(*((age, str(at), "Orvo", "ORG") for at, age in enumerate(ages)))
    linked = set()
    for day in every["day"].unique():
        seen = every.filter(pl.col("day").is_between(day - timedelta(look_back), day))
        linked.update(hypothesize(seen, day)[1]["content_id"])
    assert linked == {str(at) for at, age in enumerate(ages) if sum(abs(age - b) <= look_back for b in ages) > 1}


def test_a_request_refers_to_known_names_and_to_those_that_recur():
    reference = reference_table([KnownName(name="Orvo Systems", type="ORG", aliases=("Orvo",))])
    text = "What orvo does in Norway and in Chile."
    made = graph(
        requests=frame(REQUESTS, [{"reader": "a/b", "request": "c", "text": text}]),
        mentions=mentions((0, "a", "Norway", "GPE"), (1, "b", "Norway", "GPE")),
        reference_knowledge=reference,
    )
    edges = made.edges().filter(pl.col("source_id").str.starts_with("asked/a%2Fb/c/"))
    assert edges.filter(type="MENTIONED_IN").height == 3
    assert set(edges.filter(type="REFERS_TO")["target_id"]) == {reference["reference_id"].item(), "name/norway"}


def test_two_links_between_two_names_are_both_kept():
    links = [{"to": "Mira", "type": "led by"}, {"to": "Mira", "type": "founded by", "text": "In 1990."}]
    reference = reference_table([KnownName(name="Orvo", links=links), KnownName(name="Mira")])
    properties = json.loads(graph(reference_knowledge=reference).edges()["properties"].item())
    assert properties == {"type": "founded by; led by", "text": "In 1990.", "hypothesized": False}


def test_a_large_reference_is_held_only_around_the_days_names():
    chain = reference_table([KnownName(name=f"N{at}", links=[f"N{(at + 1) % 2_500}"]) for at in range(2_500)])
    used = mentions((0, "a", "N10", "ORG")).with_columns(reference_id=chain.filter(name="N10")["reference_id"])
    made = graph(reference_knowledge=chain, mentions=used)
    held = chain.join(made.nodes(), left_on="reference_id", right_on="uid")
    assert set(held["name"]) == {"N8", "N9", "N10", "N11", "N12"}
    assert made.edges().filter(type="REFERENCE_EDGE").height == 4
