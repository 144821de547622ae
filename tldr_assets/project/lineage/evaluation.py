from datetime import date
from typing import TYPE_CHECKING

from tldr_assets.project.lineage.recipe import Recipe
from tldr_assets.tables.evaluation import EVALUATION
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES

if TYPE_CHECKING:
    from tldr_assets.project.build import Build


def _keys_version(build: "Build", day: date) -> str:
    """Without keys the table is never stale, so an ordinary day doesn't run its step."""
    from tldr_assets.project.evaluation import keys_of
    from tldr_assets.project.fingerprints import EMPTY

    keys = keys_of(build)
    return keys.version if keys.entries else EMPTY


evaluation = Recipe(
    EVALUATION, "briefing", inputs=(REQUESTS, MATCHES, STORIES, REPORT_ENTRIES, CONTENT), outside=_keys_version
)
