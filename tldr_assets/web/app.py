"""The reading site and its API."""

from importlib.metadata import version
from pathlib import Path
from typing import cast

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from tldr_assets.delivery.page import stylesheet
from tldr_assets.errors import TldrError
from tldr_assets.web.guard import Guard
from tldr_assets.web.rendering import invalid_fields, problem, refusal
from tldr_assets.web.routes import (
    articles,
    corpus,
    curation,
    editions,
    gaps,
    login,
    names,
    reference,
    reports,
    requests,
    research,
)
from tldr_assets.web.site import Site


def create_app(home: str | Path | None = None, *, require_login: bool = False) -> FastAPI:
    # FastAPI's own pages of docs load their scripts from other hosts.
    app = FastAPI(
        title="tldr-assets",
        version=version("tldr-assets"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = site = Site(home, login=require_login)
    app.add_middleware(Guard, site=site)
    app.add_exception_handler(TldrError, refusal)
    app.add_exception_handler(HTTPException, _refuse_plainly)
    app.add_exception_handler(RequestValidationError, _name_invalid_fields)

    # First, because these need no login: no other route may answer for such a path.
    app.add_route("/static/report.css", lambda _: Response(stylesheet(), media_type="text/css"))
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    parts = (editions, reports, curation, requests, articles, names, corpus, research)
    for part in parts:
        app.include_router(part.api, prefix="/api")
    for part in (*parts, login, reference):
        app.include_router(part.pages, include_in_schema=False)

    app.include_router(gaps.router(site.project))
    return app


def _refuse_plainly(request: Request, error: Exception) -> Response:
    refused = cast(HTTPException, error)
    answer = problem(request, refused.status_code, refused.detail)
    answer.headers.update(refused.headers or {})
    return answer


def _name_invalid_fields(request: Request, error: Exception) -> Response:
    return problem(request, 422, invalid_fields(cast(RequestValidationError, error)))
