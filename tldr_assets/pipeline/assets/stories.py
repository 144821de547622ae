from datetime import date
from functools import partial
from typing import Any

import polars as pl

from tldr_assets.briefing.entries import compose_entries
from tldr_assets.briefing.stories import group_stories, link_stories
from tldr_assets.pipeline.declare import each_day
from tldr_assets.pipeline.step import Step, Task
from tldr_assets.project.edits import rulings_up_to, splits_on
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS


@each_day(STORIES)
def stories(step: Step, day: date, **frames: pl.DataFrame) -> Task:
    """Articles on the same event share a story."""
    return partial(group_stories, **frames, settings=step.settings.stories, edits=splits_on(step.build, day))


@each_day(STORY_LINKS)
def story_links(step: Step, day: date, **frames: pl.DataFrame) -> Task:
    """How running stories continue from day to day."""
    return partial(link_stories, day, **frames, settings=step.settings.stories)


@each_day(REPORT_ENTRIES)
def report_entries(step: Step, day: date, **frames: Any) -> Task:
    """New stories and updates, with quoted sentences. A repeat with nothing new is left out."""
    edits = rulings_up_to(step.build, day)
    return partial(compose_entries, day, **frames, settings=step.settings.entries, edits=edits)
