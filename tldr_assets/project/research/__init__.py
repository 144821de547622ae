"""The research landscape in a project. The daily run imports this, so its modules load what they need when called."""

from tldr_assets.project.research.page import landscape_page
from tldr_assets.project.research.sample import land_demo_works

__all__ = ["land_demo_works", "landscape_page"]
