"""Which articles report one event, within a day and across days."""

from tldr_assets.briefing.stories.grouping import group_stories
from tldr_assets.briefing.stories.links import link_stories

__all__ = ["group_stories", "link_stories"]
