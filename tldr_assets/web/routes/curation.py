"""Ratings and analysts' edits."""

from datetime import date
from typing import Annotated, Literal

import polars as pl
from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel, Field

from tldr_assets.briefing.edits import Action, Edit
from tldr_assets.errors import NotFoundError
from tldr_assets.project import curation
from tldr_assets.project.feedback import Kind, rate, read_feedback
from tldr_assets.project.finding import Found, describe, read_day
from tldr_assets.settings.readers import Reader
from tldr_assets.tables.matching import REQUESTS
from tldr_assets.web.rebuilding import Progress
from tldr_assets.web.rendering import go_back
from tldr_assets.web.visit import ForReader, Visit, Visitor

api, pages = APIRouter(tags=["Ratings and edits"]), APIRouter()


class AboutArticle(BaseModel):
    day: date = Field(description="The article's day.")
    article: str = Field(description="Its `content_id`, link or title.")
    request: str | None = Field(None, description="A request's title; by default the closest.")


class Rating(AboutArticle):
    kind: Kind


class Change(AboutArticle):
    action: Action
    note: str = Field("", description="For `annotate`.")
    undo: bool = Field(False, description="Take that edit back.")


@api.post("/ratings")
def add_rating(visit: Visitor, reader: ForReader, rating: Rating) -> dict[Literal["new"], bool]:
    """Rate an article. Later days' reports learn from it."""
    request = rating.request or None
    return {
        "new": rate(visit.project, rating.article, rating.kind, reader=reader.name, request=request, day=rating.day)
    }


@api.get("/edits")
def list_edits(visit: Visitor, reader: ForReader) -> list[Edit]:
    """The pins, drops, notes and splits in force, oldest first."""
    edits = visit.site.from_journal("curation", curation.list_edits)
    return [edit for edit in edits if edit.reader in ("", reader.name)]


@api.post("/edits")
def make_edit(visit: Visitor, reader: ForReader, change: Change) -> list[Edit]:
    """Pin, drop, annotate or split an article's story, or undo that. The reports are then rebuilt."""
    project, article, name, day = visit.project, change.article, reader.name, change.day
    if change.action == "split":
        visit.require_analyst("split a story, since that changes everyone's report")
    # Curation would refuse too, but by listing the readers that the day has.
    if name not in read_day(project, REQUESTS, day, "reader")["reader"]:
        raise NotFoundError(f"{name} has no report for {day}")
    if change.undo:
        edits = curation.undo(project, change.action, article, reader=name, day=day)
    elif change.action == "pin":
        edits = [curation.pin(project, article, reader=name, request=change.request, day=day)]
    elif change.action == "drop":
        edits = [curation.drop(project, article, reader=name, day=day)]
    elif change.action == "annotate":
        edits = [curation.annotate(project, article, change.note, reader=name, day=day)]
    else:
        edits = curation.split(project, article, day=day)
    visit.site.rebuilder.ask()
    return edits


@api.get("/rebuild")
def rebuild_progress(
    visit: Visitor, wait: Annotated[float, Query(ge=0, le=10, description="Seconds to wait for it to end.")] = 0
) -> Progress:
    """Whether reports are being rebuilt after a change, and why the last rebuild failed if it did."""
    progress = visit.site.rebuilder.progress(wait)
    return progress if visit.is_analyst else Progress(progress.building, progress.failure and "Ask an analyst.")


@api.post("/rebuild")
def rebuild(visit: Visitor) -> Progress:
    """Start building what has landed or gone stale. It collects nothing and sends nothing."""
    visit.site.rebuilder.ask()
    return rebuild_progress(visit)


@pages.post("/ratings")
def rating_form(visit: Visitor, reader: ForReader, rating: Annotated[Rating, Form()], back: str = "/") -> Response:
    add_rating(visit, reader, rating)
    return go_back(back)


@pages.post("/edits")
def edit_form(visit: Visitor, reader: ForReader, change: Annotated[Change, Form()], back: str = "/") -> Response:
    make_edit(visit, reader, change)
    return go_back(back)


@pages.post("/rebuild")
def rebuild_form(visit: Visitor, back: str = "/") -> Response:
    rebuild(visit)
    return go_back(back)


def standing_ratings(visit: Visit, reader: Reader) -> dict[str, Kind]:
    """The reader's latest rating of each article."""
    given = visit.site.from_journal("feedback", read_feedback)
    return {one["content_id"]: one["kind"] for one in given if one["reader"] == reader.name and one["kind"] != "click"}


def dropped_on(visit: Visit, reader: Reader, first: date, last: date) -> list[Found]:
    drops = (edit for edit in list_edits(visit, reader) if edit.action == "drop" and first <= edit.day <= last)
    keys = [{"day": edit.day, "content_id": edit.content_id} for edit in drops]
    return describe(visit.project, pl.DataFrame(keys)) if keys else []
