from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.tables.intake import CONTENT, RAW_CONTENT, REFUSALS

raw_content = Recipe(RAW_CONTENT, "intake", outside=lambda build, day: build.landed_version(day))
refusals = Recipe(REFUSALS, "intake", after=(RAW_CONTENT,))
content = Recipe(CONTENT, "intake", inputs=(RAW_CONTENT,))
