"""What each table is made from. Dagster's dependencies and the fingerprints both come from here."""

from dataclasses import dataclass
from difflib import get_close_matches

from tldr_assets.errors import TableError
from tldr_assets.tables.features import EMBEDDINGS, SEARCH_INDEX, TERMS
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES
from tldr_assets.tables.intake import CONTENT, RAW_CONTENT, REFUSALS
from tldr_assets.tables.map import MAP_MODEL, UMAP_COORDS
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.names import MENTIONS, REFERENCE_KNOWLEDGE
from tldr_assets.tables.report import REPORT
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS
from tldr_assets.tables.table import Table
from tldr_assets.tables.topics import CONTENT_TOPICS, TOPIC_METRICS


@dataclass(frozen=True)
class Recipe:
    table: Table
    group: str
    inputs: tuple[Table, ...] = ()  # the same day of each, or all of an undated one
    look_back: tuple[Table, ...] = ()  # the same day and the days before it
    after: tuple[Table, ...] = ()  # built first, but not loaded
    settings: tuple[str, ...] = ()


_GRAPHED = (
    *(CONTENT, MENTIONS, STORIES, STORY_LINKS, CONTENT_TOPICS),
    *(REQUESTS, MATCHES, REPORT_ENTRIES, REFERENCE_KNOWLEDGE),
)

# Each comes after its inputs.
RECIPES = {
    recipe.table.name: recipe
    for recipe in (
        Recipe(RAW_CONTENT, "intake"),
        Recipe(REFUSALS, "intake", after=(RAW_CONTENT,)),
        Recipe(CONTENT, "intake", inputs=(RAW_CONTENT,)),
        Recipe(REFERENCE_KNOWLEDGE, "knowledge"),
        Recipe(EMBEDDINGS, "features", inputs=(CONTENT,), settings=("embeddings",)),
        Recipe(TERMS, "features", inputs=(CONTENT,)),
        Recipe(MENTIONS, "features", inputs=(CONTENT, REFERENCE_KNOWLEDGE)),
        Recipe(SEARCH_INDEX, "features", inputs=(EMBEDDINGS,)),
        Recipe(CONTENT_TOPICS, "landscape", inputs=(CONTENT, EMBEDDINGS), settings=("topics",)),
        Recipe(TOPIC_METRICS, "landscape", look_back=(CONTENT_TOPICS, CONTENT)),
        Recipe(REQUESTS, "briefing", after=(RAW_CONTENT,), settings=("embeddings",)),
        Recipe(
            MATCHES,
            "briefing",
            inputs=(REQUESTS, CONTENT, MENTIONS, REFERENCE_KNOWLEDGE),
            look_back=(EMBEDDINGS, TERMS),
            settings=("matching",),
        ),
        Recipe(STORIES, "briefing", inputs=(CONTENT, EMBEDDINGS, TERMS, MENTIONS), settings=("stories",)),
        Recipe(STORY_LINKS, "briefing", look_back=(STORIES, EMBEDDINGS, TERMS, MENTIONS), settings=("stories",)),
        Recipe(
            REPORT_ENTRIES,
            "briefing",
            inputs=(REQUESTS,),
            look_back=(MATCHES, STORIES, STORY_LINKS, CONTENT, MENTIONS),
            settings=("entries",),
        ),
        Recipe(
            REPORT,
            "briefing",
            inputs=(REQUESTS, REPORT_ENTRIES, MATCHES, STORIES, CONTENT, TOPIC_METRICS, REFUSALS),
            settings=("zone",),
        ),
        Recipe(GRAPH_NODES, "knowledge", inputs=_GRAPHED),
        Recipe(GRAPH_EDGES, "knowledge", inputs=_GRAPHED),
        Recipe(MAP_MODEL, "map", after=(EMBEDDINGS,), settings=("embeddings", "map")),
        Recipe(UMAP_COORDS, "map", inputs=(EMBEDDINGS, MAP_MODEL)),
    )
}


def table_named(name: str) -> Table:
    if recipe := RECIPES.get(name.strip().casefold()):
        return recipe.table
    nearest = get_close_matches(name, RECIPES, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    raise TableError(f"There is no table named {name!r}.{hint} The tables are {', '.join(sorted(RECIPES))}.")
