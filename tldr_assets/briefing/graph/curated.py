"""The part of the graph that people write: reference knowledge, readers and requests."""

import polars as pl

from tldr_assets.briefing.graph.rows import REFERENCE, REQUEST, REQUEST_ENTITY, USER, Graph

_TARGET = REFERENCE._replace(uid=pl.col("target_id"))
CERTAIN = pl.lit(1.0)


def links_of(reference: pl.DataFrame) -> pl.DataFrame:
    return reference.select("reference_id", "links").explode("links").drop_nulls().unnest("links")


def add_reference(graph: Graph, reference: pl.DataFrame) -> None:
    """The names, and the links that stay among them. Several links from one name to another make one edge."""
    known = pl.lit(False)
    graph.add_nodes(reference, REFERENCE, text="name", type="type", hypothesized=known, metadata=pl.struct("aliases"))
    links = links_of(reference).join(reference, left_on="target_id", right_on="reference_id", how="semi")
    described = pl.col("type", "text")
    merged = links.group_by("reference_id", "target_id").agg(
        described.replace("", None).drop_nulls().unique().sort().str.join("; ")
    )
    graph.add_edges(merged, REFERENCE, "REFERENCE_EDGE", _TARGET, type="type", text="text", hypothesized=known)


def add_requests(graph: Graph, requests: pl.DataFrame, names: pl.DataFrame) -> None:
    graph.add_nodes(requests, USER, name="reader")
    graph.add_nodes(requests, REQUEST, title="request", text="text", metadata=pl.struct("require", "exclude"))
    graph.add_edges(requests, REQUEST, "REQUESTED_BY", USER)
    graph.add_nodes(names, REQUEST_ENTITY, text="text", type="type")
    graph.add_edges(names, REQUEST_ENTITY, "MENTIONED_IN", REQUEST)
    graph.add_edges(names, REQUEST_ENTITY, "REFERS_TO", REFERENCE, confidence=CERTAIN)
