"""The knowledge graph, as a table of nodes and a table of edges."""

import polars as pl

from tldr_assets.tables.table import Column, Table

_PROPERTIES = Column("properties", pl.String, "Its properties, as a JSON object.")

GRAPH_NODES = Table(
    "graph_nodes",
    grain="node that the day touches",
    key=("uid",),
    role="graph",
    columns=(
        Column("uid", pl.String, "The node. A source, topic, reader or known name has the same one on every day."),
        Column("label", pl.String, "Its kind, such as Content, Entity or Request."),
        _PROPERTIES,
    ),
)

GRAPH_EDGES = Table(
    "graph_edges",
    grain="relationship",
    key=("source_id", "type", "target_id"),
    role="graph",
    columns=(
        Column("source_id", pl.String, "The `uid` that it starts from."),
        Column("type", pl.String, "Its kind, such as MENTIONED_IN or RECOMMENDS."),
        Column("target_id", pl.String, "The `uid` that it points to."),
        Column("source_label", pl.String, "The label of the node that it starts from."),
        Column("target_label", pl.String, "The label of the node that it points to."),
        _PROPERTIES,
    ),
)
