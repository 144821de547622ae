from tldr_assets.digest import digest
from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.sources.models import folder_version
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.names import MENTIONS, REFERENCE_KNOWLEDGE

reference_knowledge = Recipe(
    REFERENCE_KNOWLEDGE, "intake", outside=lambda build, day: digest(build.project.known_names)
)
mentions = Recipe(
    MENTIONS,
    "features",
    inputs=(CONTENT, REFERENCE_KNOWLEDGE),
    settings=("names",),
    outside=lambda build, day: folder_version(build.settings.names.model, build.project.home),
)
