"""The graph's tables as nodes and relationships in Neo4j."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from tldr_assets.extras import extra

if TYPE_CHECKING:
    from tldr_assets.stores.neo4j.store import Neo4jStore


def open_graph_store(url: str, environment: Mapping[str, str]) -> "Neo4jStore":
    """`neo4j://user:password@host:port/database`; the `NEO4J_*` variables give the parts that the URL leaves out."""
    with extra("neo4j", "A graph on Neo4j"):
        from tldr_assets.stores.neo4j.connection import connect
        from tldr_assets.stores.neo4j.store import Neo4jStore
    return Neo4jStore(connect(url, environment))
