"""People, places and organisations, each with its neighbourhood in the graph."""

from dataclasses import dataclass
from datetime import date
from math import cos, sin, sqrt, tau
from typing import Annotated, cast

from fastapi import APIRouter, Query, Request, Response

from tldr_assets.briefing.entries import headline_of
from tldr_assets.errors import NotFoundError
from tldr_assets.project.knowledge import ReferenceNode, User
from tldr_assets.web.charts import each_day
from tldr_assets.web.rendering import page
from tldr_assets.web.visit import Visitor

api, pages = APIRouter(tags=["Names"]), APIRouter()

_SPOKES = 10
_DAYS_CHARTED = 120


@dataclass(frozen=True)
class Name:
    uid: str
    text: str
    type: str
    hypothesized: bool
    articles: int | None = None  # for a related name, those that have both


@dataclass(frozen=True)
class Link:
    source: Name
    type: str
    target: Name


@dataclass(frozen=True)
class Mention:
    day: date
    content_id: str
    headline: str


@dataclass(frozen=True)
class Asking:
    reader: str
    request: str


@dataclass(frozen=True)
class Surroundings:
    name: Name
    articles: list[Mention]
    articles_by_day: dict[date, int]
    related: list[Name]
    links: list[Link]
    requests: list[Asking]


@api.get("/names")
def list_names(
    visit: Visitor,
    q: Annotated[str, Query(max_length=200, description="Part of a name.")] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 60,
) -> list[Name]:
    """Known and recurring names, those in most articles first."""
    return [_name(node, articles) for node, articles in visit.site.graph.commonest_names(q, limit)]


@api.get("/names/{uid:path}")
def get_name(visit: Visitor, uid: str) -> Surroundings:
    """A name's latest articles, the names that share them, its links, and the requests of yours that have it."""
    graph, visible = visit.site.graph, {reader.name for reader in visit.readers}
    try:
        near = graph.neighbourhood(uid)
    except NotFoundError:  # its message would tell whether someone's request has this uid
        raise NotFoundError("There is no such name") from None
    askers = ((request, user) for request in near.requests for user in graph.neighbours(request, "REQUESTED_BY"))
    return Surroundings(
        _name(near.name, sum(near.articles_by_day.values())),
        [Mention(each.date, each.uid, headline_of(each.title, each.text)) for each in near.articles],
        near.articles_by_day,
        [_name(node, shared) for node, shared in near.related],
        [Link(_name(edge.source), edge.properties.get("type", ""), _name(edge.target)) for edge in near.links],
        [Asking(user.name, each.title) for each, user in askers if isinstance(user, User) and user.name in visible],
    )


@pages.get("/names")
def names_page(request: Request, visit: Visitor, q: Annotated[str, Query(max_length=200)] = "") -> Response:
    return page(request, "names.html", q=q, names=list_names(visit, q))


@pages.get("/names/{uid:path}")
def name_page(request: Request, visit: Visitor, uid: str) -> Response:
    near = get_name(visit, uid)
    days = each_day(near.articles_by_day, _DAYS_CHARTED)
    return page(request, "name.html", near=near, days=days, spokes=_spokes(near.related[:_SPOKES]))


def _name(node: object, articles: int | None = None) -> Name:
    name = cast(ReferenceNode, node)
    return Name(name.uid, name.text, name.type, bool(name.hypothesized), articles)


def _spokes(related: list[Name]) -> list[tuple[Name, int, int, float]]:
    """Each name's place around the centre, and its weight from 0 to 1."""
    most = max((name.articles or 1 for name in related), default=1)
    angles = (tau * at / len(related) for at in range(len(related)))
    return [
        (name, round(150 * sin(angle)), round(-135 * cos(angle)), round(sqrt((name.articles or 1) / most), 2))
        for name, angle in zip(related, angles, strict=True)
    ]
