"""A name's neighbourhood in a stored graph, for the commonest name and for rarer ones.

uv run python -m benchmarks.graph_neighbourhood [--size ARTICLES]
"""

import argparse
import tempfile
import time
import timeit
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.generated_graph import graph_days
from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project
from tldr_assets.project.knowledge import KnowledgeGraph
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES

ARTICLES_A_DAY = 1_000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--size", type=int, default=100_000, help="stored articles")
days = [date(2025, 1, 1) + timedelta(at) for at in range(max(1, parser.parse_args().size // ARTICLES_A_DAY))]

with tempfile.TemporaryDirectory() as folder:
    create_project(home := Path(folder, "project"))
    store = Project(home).store("graph")
    for day, nodes, edges in graph_days(days, ARTICLES_A_DAY):
        store.write(GRAPH_NODES, {day: nodes}, {day: "benchmark"})
        store.write(GRAPH_EDGES, {day: edges}, {day: "benchmark"})
    graph, start = KnowledgeGraph(home), time.perf_counter()
    graph.get_by_uid("")
    print(f"{len(days) * ARTICLES_A_DAY:,} articles read and indexed in {time.perf_counter() - start:.1f} s")
    for rank in (1, 5, 30, 300):
        look_up = partial(graph.neighbourhood, f"name/name {rank}")
        seconds = median(timeit.repeat(look_up, number=1, repeat=7))
        print(f"A name in {sum(look_up().articles_by_day.values()):,} articles: {seconds * 1000:.0f} ms")
