import polars as pl


def test_every_edge_joins_two_nodes(built_demo):
    nodes, edges = built_demo.load("graph_nodes"), built_demo.load("graph_edges")
    assert edges.join(nodes, left_on=["day", "source_id"], right_on=["day", "uid"], how="anti").is_empty()
    assert edges.join(nodes, left_on="target_id", right_on="uid", how="anti").is_empty()
    assert {"REFERS_TO", "REFERENCE_EDGE", "FOLLOWS", "HAS_TOPIC"} <= set(edges["type"])


def test_each_entry_leads_to_its_quoted_article(built_demo):
    edges = built_demo.load("graph_edges")
    based_on, recommends = (edges.filter(pl.col("type") == kind) for kind in ("BASED_ON", "RECOMMENDS"))
    reached = based_on.join(recommends, left_on="target_id", right_on="source_id")["target_id_right"]
    assert sorted(reached) == sorted(built_demo.load("report_entries")["content_id"])
