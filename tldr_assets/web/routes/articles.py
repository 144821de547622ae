"""Searching, reading an article, following its story, and asking why it was or wasn't shown."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from tldr_assets.errors import NotFoundError
from tldr_assets.project.finding import read_day
from tldr_assets.project.timeline import Moment, timeline
from tldr_assets.project.why import Explanation, explain
from tldr_assets.project.why_wording import in_words
from tldr_assets.tables.stories import STORIES
from tldr_assets.tables.topics import CONTENT_TOPICS
from tldr_assets.web.rendering import page
from tldr_assets.web.visit import ForReader, Visitor

api, pages = APIRouter(tags=["Articles"]), APIRouter()

_HITS = 20


@dataclass(frozen=True)
class Hit:
    day: date
    content_id: str
    title: str
    opening: str
    source: str | None
    url: str | None
    score: float
    reprints: int


@dataclass(frozen=True)
class Article:
    day: date
    content_id: str
    title: str
    text: str
    source: str | None
    url: str | None
    published_at: datetime | None
    story_id: str | None
    topics: list[str]


@dataclass(frozen=True)
class Answer:
    words: list[str]
    explanation: Explanation


@api.get("/search")
def search(
    visit: Visitor,
    q: Annotated[str, Query(description="What to look for, by meaning and by words.")] = "",
    like: Annotated[str, Query(description="In place of `q`, an article's id or link.")] = "",
    start: Annotated[str, Query(description="The first day.")] = "",
    end: Annotated[str, Query(description="The last day.")] = "",
    source: str = "",
    limit: Annotated[int, Query(ge=1, le=500)] = _HITS,
) -> list[Hit]:
    """The best stored articles."""
    sources = [source] if source.strip() else []
    hits = visit.site.searcher.search(q, like=like or None, start=start, end=end, sources=sources, limit=limit)
    return [Hit(*row) for row in hits.select(*Hit.__annotations__).rows()]


@api.get("/articles/{content_id}")
def get_article(visit: Visitor, content_id: str) -> Article:
    """An article, with its story and topics."""
    row = visit.site.searcher.article(content_id)
    stories, topics = (
        read_day(visit.project, table, row["day"]).filter(content_id=row["content_id"])
        for table in (STORIES, CONTENT_TOPICS)
    )
    row |= {"story_id": stories["story_id"].first(), "topics": topics["topic"].to_list()}
    return Article(**{name: row[name] for name in Article.__annotations__})


@api.get("/timeline/{day}/{story_id}")
def get_timeline(visit: Visitor, reader: ForReader, day: date, story_id: str) -> list[Moment]:
    """The stories that led up to this one or came of it, and what the reader was told of each."""
    return timeline(visit.project, day, story_id, reader=reader.name)


@api.get("/why")
def why(
    visit: Visitor,
    reader: ForReader,
    article: Annotated[str, Query(description="Its link, its id, or all or part of its title.")],
    day: str = "",
) -> list[Answer]:
    """Why the reader did or didn't see each of the latest articles that fit."""
    explanations = explain(visit.project, article, reader=reader.name, day=day or None)
    return [Answer(in_words(each, commands=False), each) for each in explanations]


@pages.get("/search")
def search_page(
    request: Request,
    visit: Visitor,
    q: str = "",
    like: str = "",
    start: str = "",
    end: str = "",
    source: str = "",
    limit: Annotated[int, Query(ge=1, le=500)] = _HITS,
) -> Response:
    asked = {"q": q, "like": like, "start": start, "end": end, "source": source}
    hits, fault = None, None
    try:
        hits = search(visit, **asked, limit=limit) if q.strip() or like else None
    except NotFoundError as error:
        fault = str(error)
    return page(request, "search.html", status=404 if fault else 200, asked=asked, hits=hits, limit=limit, fault=fault)


@pages.get("/articles/{content_id}")
def article_page(request: Request, visit: Visitor, content_id: str) -> Response:
    article = get_article(visit, content_id)
    names, alike = visit.site.graph.names_in(article.content_id), search(visit, like=article.content_id, limit=4)
    return page(request, "article.html", article=article, names=names, alike=alike)


@pages.get("/timeline/{day}/{story_id}")
def timeline_page(request: Request, visit: Visitor, reader: ForReader, day: date, story_id: str) -> Response:
    return page(request, "timeline.html", moments=get_timeline(visit, reader, day, story_id), story_id=story_id)


@pages.get("/why")
def why_page(request: Request, visit: Visitor, reader: ForReader, article: str = "", day: str = "") -> Response:
    answers = why(visit, reader, article, day) if article.strip() else []
    return page(request, "why.html", asked=article, answers=answers)
