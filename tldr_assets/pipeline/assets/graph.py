from datetime import date

import polars as pl

from tldr_assets.briefing.graph import GraphInputs, graph_of_day
from tldr_assets.pipeline.declare import each_day
from tldr_assets.pipeline.step import Step
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES


@each_day(GRAPH_NODES, priority=-1)
def graph_nodes(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame:
    """Articles, names, stories, topics, readers, requests and report entries."""
    return graph_of_day(day, GraphInputs(**frames)).nodes().with_columns(day=day)


@each_day(GRAPH_EDGES, priority=-1)
def graph_edges(step: Step, day: date, **frames: pl.DataFrame) -> pl.DataFrame:
    """How the day's nodes relate."""
    return graph_of_day(day, GraphInputs(**frames)).edges().with_columns(day=day)
