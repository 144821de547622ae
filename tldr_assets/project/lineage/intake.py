from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.tables.health import SOURCE_HEALTH
from tldr_assets.tables.intake import CONTENT, RAW_CONTENT, REFUSALS

raw_content = Recipe(RAW_CONTENT, "intake", outside=lambda build, day: build.landed_version(day))
refusals = Recipe(REFUSALS, "intake", after=(RAW_CONTENT,))
source_health = Recipe(
    SOURCE_HEALTH, "intake", after=(RAW_CONTENT,), outside=lambda build, day: str(build.health.get(day, ""))
)
content = Recipe(CONTENT, "intake", inputs=(RAW_CONTENT,))
