"""What Dagster loads: the project at `TLDR_ASSETS_HOME`, or in the current folder."""

from tldr_assets.pipeline.factory import build_definitions
from tldr_assets.project.folder import Project

defs = build_definitions(Project())
