"""Articles, names, requests and reports as one graph, with OpenTLDR's labels and relationship types."""

from tldr_assets.briefing.graph.day import GraphInputs, graph_of_day
from tldr_assets.briefing.graph.rows import Graph

__all__ = ["Graph", "GraphInputs", "graph_of_day"]
