from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.map import MAP_MODEL, UMAP_COORDS
from tldr_assets.tables.topics import CONTENT_TOPICS, TOPIC_METRICS

content_topics = Recipe(CONTENT_TOPICS, "topics", inputs=(CONTENT, EMBEDDINGS), settings=("topics",))
topic_metrics = Recipe(TOPIC_METRICS, "topics", look_back=(CONTENT_TOPICS, CONTENT))
map_model = Recipe(MAP_MODEL, "map", after=(EMBEDDINGS,), settings=("embeddings", "map"))
umap_coords = Recipe(UMAP_COORDS, "map", inputs=(CONTENT, EMBEDDINGS, MAP_MODEL))
