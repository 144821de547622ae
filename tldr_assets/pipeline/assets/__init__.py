"""The assets, by group. Each is a description and one call; its inputs are declared in `project.lineage`."""

from tldr_assets.pipeline.assets import briefing, features, intake, knowledge, landscape
from tldr_assets.pipeline.declare import Declared

DECLARED = [
    value
    for module in (intake, features, briefing, knowledge, landscape)
    for value in vars(module).values()
    if isinstance(value, Declared)
]
