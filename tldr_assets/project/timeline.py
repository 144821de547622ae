"""An event's whole history, from the stored days."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import polars as pl

from tldr_assets.errors import NotFoundError
from tldr_assets.project.finding import Found, describe, read_day
from tldr_assets.project.folder import Project
from tldr_assets.project.reading import stored_days
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS


@dataclass(frozen=True)
class Moment:
    """One day's story. `status` and `summary` are the reader's entry, if they were shown one."""

    day: date
    story_id: str
    articles: tuple[Found, ...]  # the quoted one first
    status: Literal["new", "update"] | None
    summary: str | None


def timeline(project: Project, day: date, story_id: str, *, reader: str | None = None) -> list[Moment]:
    """The story, those that led up to it and those that came of it, oldest first."""
    if read_day(project, STORIES, day).filter(story_id=story_id).is_empty():
        raise NotFoundError(f"There is no story {story_id} on {day}")
    days = thread(project, day, story_id)
    ids, on = pl.col("story_id").is_in(list(days)), sorted(set(days.values()))
    members = project.read(STORIES, on).filter(ids)
    entries = project.read(REPORT_ENTRIES, on).filter(ids, reader=reader or "")
    told = entries.rows_by_key("story_id", named=True, unique=True)
    members = members.sort(~pl.col("content_id").is_in(entries["content_id"].implode()), "content_id")
    articles: dict[str, list[Found]] = {}
    story_ids = {(at, content_id): key for at, content_id, key in members.rows()}
    for article in describe(project, members):
        articles.setdefault(story_ids[article.day, article.content_id], []).append(article)
    return [
        Moment(days[key], key, tuple(articles[key]), *(told.get(key, {}).get(name) for name in ("status", "summary")))
        for key in sorted(articles, key=lambda key: (days[key], key))
    ]


def thread(project: Project, day: date, story_id: str, *, later: bool = True) -> dict[str, date]:
    """The linked stories and their days. Only days within reach of a link are read."""
    days, unread = {story_id: day}, {day}
    while unread:
        unread.remove(at := max(unread))
        links = read_day(project, STORY_LINKS, at).filter(pl.col("story_id").is_in(list(days)))
        days.update(links["earlier_story_id", "earlier_day"].rows())
        unread.update(links["earlier_day"])
    sequels = {story_id: day}
    for at in stored_days(project, STORY_LINKS, day + timedelta(1)) if later else ():
        if (at - max(sequels.values())).days > project.settings.look_back_days:
            break
        links = read_day(project, STORY_LINKS, at).filter(pl.col("earlier_story_id").is_in(list(sequels)))
        sequels.update(links["story_id", "day"].rows())
    return days | sequels
