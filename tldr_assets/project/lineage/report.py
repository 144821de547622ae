from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.tables.intake import CONTENT, REFUSALS
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.report import REPORT
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES
from tldr_assets.tables.topics import TOPIC_METRICS

report = Recipe(
    REPORT,
    "briefing",
    inputs=(REQUESTS, REPORT_ENTRIES, MATCHES, STORIES, CONTENT, TOPIC_METRICS, REFUSALS),
    settings=("zone",),
)
