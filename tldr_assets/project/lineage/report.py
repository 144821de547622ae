from tldr_assets.project.edits import edits_on, version_of
from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.tables.health import SOURCE_HEALTH
from tldr_assets.tables.intake import CONTENT, REFUSALS
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.report import REPORT
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS
from tldr_assets.tables.topics import TOPIC_METRICS
from tldr_assets.tables.written import WRITTEN_SUMMARIES

report = Recipe(
    REPORT,
    "briefing",
    inputs=(REQUESTS, MATCHES, STORIES, CONTENT, TOPIC_METRICS, REFUSALS, SOURCE_HEALTH, WRITTEN_SUMMARIES),
    look_back=(REPORT_ENTRIES, STORY_LINKS),
    settings=("zone",),
    outside=lambda build, day: version_of(edits_on(build, day)),
)
