from tldr_assets.project.edits import rulings_up_to, splits_on, version_of
from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.tables.features import EMBEDDINGS, TERMS
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.names import MENTIONS
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS

stories = Recipe(
    STORIES,
    "briefing",
    inputs=(CONTENT, EMBEDDINGS, TERMS, MENTIONS),
    settings=("stories",),
    outside=lambda build, day: version_of(splits_on(build, day)),
)
story_links = Recipe(STORY_LINKS, "briefing", look_back=(STORIES, EMBEDDINGS, TERMS, MENTIONS), settings=("stories",))
report_entries = Recipe(
    REPORT_ENTRIES,
    "briefing",
    inputs=(REQUESTS,),
    look_back=(MATCHES, STORIES, STORY_LINKS, CONTENT, MENTIONS),
    settings=("entries",),
    outside=lambda build, day: version_of(rulings_up_to(build, day)),
)
