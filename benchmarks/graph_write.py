"""A day's graph into Neo4j: our batched transaction against one write per node and edge.

It starts a Neo4j of its own. Both ways use the same indexes on a warm server. The slow way is timed on an even sample
of the rows, and scaled up.
"""

import argparse
import time
from datetime import date, timedelta

import orjson
import polars as pl
from neo4j import GraphDatabase

from benchmarks.harness.graph import graph_days
from tldr_assets.stores.neo4j import open_graph_store
from tldr_assets.stores.neo4j.connection import connect
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES
from tldr_assets_tests.servers import neo4j, scratch_folder

SAMPLE = 1_500


def batched(url: str, day: date, nodes: pl.DataFrame, edges: pl.DataFrame) -> float:
    store, start = open_graph_store(url, {}), time.perf_counter()
    store.write(GRAPH_NODES, {day: nodes}, {day: "benchmark"})
    store.write(GRAPH_EDGES, {day: edges}, {day: "benchmark"})
    return time.perf_counter() - start


def one_by_one(url: str, nodes: pl.DataFrame, edges: pl.DataFrame) -> float:
    """Each write is a single statement that commits by itself, in one open session: the cheapest that one can be."""

    def flat(properties: str) -> dict[str, object]:
        values = orjson.loads(properties)
        return values | {"metadata": orjson.dumps(values.get("metadata", {})).decode()}

    server = connect(url, {})
    with GraphDatabase.driver(server.address, auth=(server.user, server.password)) as driver:
        session = driver.session(database="neo4j")
        start = time.perf_counter()
        for _, uid, label, properties in (sample := nodes.sample(min(SAMPLE, nodes.height), seed=0)).iter_rows():
            query = f"MERGE (n:{label} {{tldr_uid: $uid}}) SET n.uid = $uid, n += $values"
            session.run(query, uid=f"single/{uid}", values=flat(properties)).consume()
        for_nodes = (time.perf_counter() - start) * nodes.height / sample.height
        start = time.perf_counter()
        for row in (sample := edges.sample(min(SAMPLE, edges.height), seed=0)).iter_rows(named=True):
            query = (
                "MATCH (a:{source_label} {{tldr_uid: $a}}) MATCH (b:{target_label} {{tldr_uid: $b}}) "
                "MERGE (a)-[r:{type} {{uid: $uid}}]->(b) SET r += $values"
            ).format(**row)
            ends = {"a": row["source_id"], "b": row["target_id"]}
            session.run(query, ends, uid=str(time.time_ns()), values=flat(row["properties"])).consume()
        session.close()
        return for_nodes + (time.perf_counter() - start) * edges.height / sample.height


def measure(url: str, articles: int) -> None:
    days = [date(2025, 3, 10) + timedelta(offset) for offset in range(3)]
    for day, nodes, edges in graph_days(days, articles):  # the earlier days warm the server for both ways
        ours = batched(url, day, nodes, edges)
        theirs = one_by_one(url, nodes, edges)
        print(f"{day}: {nodes.height:,} nodes, {edges.height:,} edges; batched {ours:.2f} s, one by one {theirs:.1f} s")
    print(f"On the last day, batched is {theirs / ours:.1f}x faster")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000, help="articles in a day")
    size = parser.parse_args().size
    neo4j.install()
    with scratch_folder() as folder, neo4j.running(folder, optimised=True) as url:
        measure(url, size)
