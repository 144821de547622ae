"""The part of the graph that people write: reference knowledge, readers and requests."""

from collections.abc import Sequence

import polars as pl

from tldr_assets.briefing.graph.names import HYPOTHESIS, names_in_requests
from tldr_assets.briefing.graph.rows import ASKED, REFERENCE, REQUEST, REQUEST_ENTITY, USER, Graph
from tldr_assets.settings.readers import Reader
from tldr_assets.tables.matching import REQUESTS

_TARGET = REFERENCE._replace(uid=pl.col("target_id"))
CERTAIN = pl.lit(1.0)


def curated_graph(readers: Sequence[Reader], reference: pl.DataFrame) -> Graph:
    """This part by itself and whole, with the readers' addresses, which are never stored."""
    graph = Graph()
    users = [(reader.name, reader.email) for reader in readers]
    users_frame = pl.DataFrame(users, {"reader": pl.String, "email": pl.String}, orient="row")
    graph.add_nodes(users_frame, USER, name="reader", email="email")
    requests = pl.DataFrame(
        [
            (reader.name, request.title, request.text, list(request.require), list(request.exclude))
            for reader in readers
            for request in reader.requests
        ],
        {name: REQUESTS.schema[name] for name in ("reader", "request", "text", "require", "exclude")},
        orient="row",
    )
    add_requests(graph, requests, names_in_requests(requests, reference))
    add_reference(graph, reference)
    return graph


def is_curated(*, edges: bool) -> pl.Expr:
    """Whether a row of `graph_nodes` or `graph_edges` belongs to this part."""
    uid, label = pl.col("source_id" if edges else "uid"), pl.col("source_label" if edges else "label")
    known = (label == REFERENCE.label) & ~uid.str.starts_with(f"{HYPOTHESIS}/")
    return known | label.is_in([USER.label, REQUEST.label]) | uid.str.starts_with(f"{ASKED}/")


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
