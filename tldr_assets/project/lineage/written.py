from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.project.written import writing_state
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.stories import REPORT_ENTRIES
from tldr_assets.tables.written import WRITTEN_SUMMARIES

written_summaries = Recipe(
    WRITTEN_SUMMARIES, "briefing", inputs=(REPORT_ENTRIES, CONTENT), settings=("writing",), outside=writing_state
)
