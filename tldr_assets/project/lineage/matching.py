from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.tables.features import EMBEDDINGS, TERMS
from tldr_assets.tables.intake import CONTENT, RAW_CONTENT
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.names import MENTIONS, REFERENCE_KNOWLEDGE

requests = Recipe(
    REQUESTS,
    "briefing",
    after=(RAW_CONTENT,),
    settings=("embeddings",),
    outside=lambda build, day: build.request_versions.version_on(day),
)
matches = Recipe(
    MATCHES,
    "briefing",
    inputs=(REQUESTS, CONTENT, MENTIONS, REFERENCE_KNOWLEDGE),
    look_back=(EMBEDDINGS, TERMS),
    settings=("matching",),
)
