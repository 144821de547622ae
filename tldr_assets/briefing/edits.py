"""What analysts changed by hand. An edit names an article, so it outlasts any regrouping of stories."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

import polars as pl

Action = Literal["pin", "drop", "annotate", "split"]


@dataclass(frozen=True)
class Edit:
    """`text` is a pin's request, an annotation's note, or what the articles of one split have in common."""

    action: Action
    day: date
    content_id: str
    reader: str = ""  # empty for a split, which holds for everyone
    text: str = ""


def with_stories(edits: Iterable[Edit], stories: pl.DataFrame, *actions: Action) -> list[tuple[Edit, str]]:
    """The edits of those kinds, in order, each with its article's story. One whose article is gone is passed over."""
    if not (wanted := [edit for edit in edits if edit.action in actions]):
        return []
    rows = stories.filter(pl.col("content_id").is_in([edit.content_id for edit in wanted]))
    story_of = {(day, article): story for day, article, story in rows["day", "content_id", "story_id"].rows()}
    return [(edit, story) for edit in wanted if (story := story_of.get((edit.day, edit.content_id)))]


def rulings(edits: Iterable[Edit], stories: pl.DataFrame) -> dict[tuple[str, str], Edit]:
    """The pin or drop in force for each reader and story. Edits come oldest first, and the last one wins."""
    return {(edit.reader, story_id): edit for edit, story_id in with_stories(edits, stories, "pin", "drop")}
