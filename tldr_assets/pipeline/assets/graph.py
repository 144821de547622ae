import polars as pl

from tldr_assets.briefing.graph import GraphInputs, build_edges, build_nodes
from tldr_assets.pipeline.declare import all_days
from tldr_assets.pipeline.step import Step
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES


@all_days(GRAPH_NODES, priority=-1)
def graph_nodes(step: Step, **frames: pl.DataFrame) -> pl.DataFrame:
    """Articles, names, stories, topics, readers, requests and report entries."""
    return build_nodes(GraphInputs(**frames))


@all_days(GRAPH_EDGES, priority=-1)
def graph_edges(step: Step, **frames: pl.DataFrame) -> pl.DataFrame:
    """How the day's nodes relate."""
    return build_edges(GraphInputs(**frames))
