from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.names import MENTIONS, REFERENCE_KNOWLEDGE
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS
from tldr_assets.tables.topics import CONTENT_TOPICS

_GRAPHED = (CONTENT, STORIES, STORY_LINKS, CONTENT_TOPICS, REQUESTS, MATCHES, REPORT_ENTRIES, REFERENCE_KNOWLEDGE)

graph_nodes = Recipe(GRAPH_NODES, "graph", inputs=_GRAPHED, look_back=(MENTIONS,))
graph_edges = Recipe(GRAPH_EDGES, "graph", inputs=_GRAPHED, look_back=(MENTIONS,))
