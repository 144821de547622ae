"""Article recommendations: the routes of Wikimedia's recommendation API, a paged ranking, and a page to browse it."""

import logging
from collections.abc import Callable, Coroutine
from datetime import date
from typing import Annotated, Any
from urllib.parse import quote

import polars as pl
from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel

from tldr_assets.errors import NotFoundError, TldrError
from tldr_assets.gaps.example import EXAMPLE_DAY
from tldr_assets.project.folder import Project
from tldr_assets.project.gaps.recommender import NoRankingError, Recommendations, Recommender
from tldr_assets.settings.gaps import language_code
from tldr_assets.settings.readers import Reader
from tldr_assets.web.rendering import invalid_fields, page
from tldr_assets.web.visit import Visitor

_PAGE_SIZE = 50

Domain = Annotated[str, Path(description="The wiki that lacks the articles, such as sw.wikipedia.org.")]
Code = Annotated[str, Path(description="A language code.", examples=["en", "sw"])]
Count = Annotated[int, Query(ge=1, le=500, description="How many at most.")]
Offset = Annotated[int, Query(ge=0, le=2**31, description="How many to skip.")]


class Similar(BaseModel):
    wikidata_id: str
    normalized_rank: float
    source_language: str


class ToTranslate(BaseModel):
    wikidata_id: str
    title: str
    sitelink_count: int


class Translations(BaseModel):
    count: int
    items: list[ToTranslate]


class Missing(ToTranslate):
    normalized_rank: float
    request: str | None = None


class RankedPair(BaseModel):
    source: str
    target: str
    dump_date: date
    missing: int
    shared: int
    spearman: float


class Ranked(RankedPair):
    version: date
    total: int
    offset: int
    items: list[Missing]


class Refusal(BaseModel):
    detail: str


_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": cause}
    for status, cause in {
        400: "A parameter is out of range.",
        404: "The wiki, pair or seed is unknown, or nothing is like the seed.",
        501: "`morelike` has no ranking for this Wikipedia.",
        503: "The store of releases can't be read.",
    }.items()
}


class _WikimediaRoute(APIRoute):
    """Refuses with the status codes that the clients of Wikimedia's service expect."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        answer = super().get_route_handler()

        async def answer_or_refuse(request: Request) -> Response:
            try:
                return await answer(request)
            except RequestValidationError as error:
                status, detail = 400, invalid_fields(error)
            except NotFoundError as error:
                # Only `morelike` answers 501, and only for something that could be a Wikipedia.
                no_model = isinstance(error, NoRankingError) and "source" not in request.path_params
                is_a_wiki = request.path_params["domain"].endswith(".wikipedia.org")
                status, detail = 501 if no_model and is_a_wiki else 404, str(error)
            except TldrError as error:
                logging.getLogger(__name__).error("%s", error)
                status, detail = 503, "The recommendations can't be read. The server's log says why."
            return JSONResponse({"detail": detail}, status)

        return answer_or_refuse


def router(project: Project) -> APIRouter:
    recommender, routes = Recommender(project), APIRouter(tags=["gaps"], responses={"4XX": {"model": Refusal}})

    def ranked(
        found: Recommendations, pair: tuple[str, str], reader: Reader | None, like: str, offset: int, limit: int
    ) -> Ranked:
        source, target = map(language_code, pair)
        ranking = found.ranking(source, target)
        articles = ranking.for_reader(reader, project.encoder) if reader else ranking.by_rank
        if like:
            alike = ranking.like(like)
            articles = articles.join(alike, on="wikidata_id", how="semi", maintain_order="left") if reader else alike
        facts = found.pairs.filter(source=source, target=target).row(0, named=True)
        items = _records(articles.slice(offset, limit))
        return Ranked(**facts, version=found.version.day, total=articles.height, offset=offset, items=items)

    @routes.get("/api/gaps")
    def language_pairs() -> list[RankedPair]:
        """The pairs of languages that the live release ranks."""
        try:
            return recommender.answer(lambda found: [RankedPair(**row) for row in found.pairs.to_dicts()])
        except NoRankingError:
            return []

    @routes.get("/api/gaps/{source}/{target}", response_model_exclude_none=True)
    def missing_articles(
        visit: Visitor,
        source: Code,
        target: Code,
        offset: Offset = 0,
        limit: Count = _PAGE_SIZE,
        like: Annotated[str, Query(max_length=500, description="Only titles like these words.")] = "",
        reader: Annotated[str | None, Query(description="Only what suits this reader's requests.")] = None,
    ) -> Ranked:
        """The articles that the source has and the target lacks, those that would be read most first."""
        chosen = visit.reader(reader) if reader else None
        return recommender.answer(lambda found: ranked(found, (source, target), chosen, like, offset, limit))

    @routes.get("/gaps", include_in_schema=False)
    def browse(
        request: Request,
        visit: Visitor,
        pair: str = "",
        like: Annotated[str, Query(max_length=500)] = "",
        tailored: bool = False,
        reader: str | None = None,
        offset: Offset = 0,
    ) -> Response:
        if not (pairs := language_pairs()):
            return page(request, "gaps.html")
        source, _, target = pair.partition(":") if pair else (pairs[0].source, "", pairs[0].target)
        chosen = visit.reader(reader) if tailored else None
        shown = recommender.answer(lambda found: ranked(found, (source, target), chosen, like, offset, _PAGE_SIZE))
        links = [f"https://{shown.source}.wikipedia.org/wiki/{quote(i.title.replace(' ', '_'))}" for i in shown.items]
        form = {"pair": f"{shown.source}:{shown.target}", "like": like, "tailored": "true" if tailored else None}
        return page(
            request,
            "gaps.html",
            pairs=pairs,
            shown=shown,
            links=links,
            form=form,
            size=_PAGE_SIZE,
            example_day=EXAMPLE_DAY,
        )

    routes.include_router(_wikimedia_routes(recommender))
    return routes


def _wikimedia_routes(recommender: Recommender) -> APIRouter:
    routes = APIRouter(prefix="/{domain}/v1/article/creation", route_class=_WikimediaRoute, responses=_REFUSALS)

    @routes.get("/morelike/{seed:path}")
    def more_like(domain: Domain, seed: str) -> list[Similar]:
        """Up to ten missing articles like the seed, an article of this wiki, those that would be read most first."""
        articles = recommender.answer(lambda found: found.more_like(language_code(domain), seed))
        return [Similar(**row) for row in _records(articles)]

    @routes.get("/translation/{source}")
    def to_translate(domain: Domain, source: Code, count: Count = 24) -> Translations:
        """Articles of the source that this wiki lacks, those that most Wikipedias have first."""
        return to_translate_like(domain, source, "", count)

    @routes.get("/translation/{source}/{seed:path}")
    def to_translate_like(domain: Domain, source: Code, seed: str, count: Count = 24) -> Translations:
        """The same, among those like the seed, an article of the source."""
        pair = language_code(source), language_code(domain)
        items = _records(recommender.answer(lambda found: found.to_translate(*pair, seed)).head(count))
        return Translations(count=len(items), items=items)

    return routes


def _records(articles: pl.DataFrame) -> list[Any]:
    return [row | {"wikidata_id": f"Q{row['wikidata_id']}"} for row in articles.iter_rows(named=True)]
