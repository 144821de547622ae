from tldr_assets.digest import digest
from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.project.ratings import ratings_of
from tldr_assets.project.vectors import vector_space
from tldr_assets.tables.features import EMBEDDINGS, TERMS
from tldr_assets.tables.intake import CONTENT, RAW_CONTENT
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.names import MENTIONS, REFERENCE_KNOWLEDGE

requests = Recipe(
    REQUESTS,
    "briefing",
    after=(RAW_CONTENT,),
    outside=lambda build, day: digest(build.request_versions.version_on(day), vector_space(build)),
)
matches = Recipe(
    MATCHES,
    "briefing",
    inputs=(REQUESTS, CONTENT, MENTIONS, REFERENCE_KNOWLEDGE),
    look_back=(EMBEDDINGS, TERMS),
    settings=("matching",),
    outside=lambda build, day: ratings_of(build).version_before(day),
)
