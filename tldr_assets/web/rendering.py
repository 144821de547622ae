"""Pages, redirects and refusals."""

import logging
import re
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, pass_context
from jinja2.runtime import Context

from tldr_assets.delivery.page import environment_for
from tldr_assets.errors import InputError, NotFoundError, TableError, TldrError

_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x20]*")


def address(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def page(request: Request, template: str, *, status: int = 200, **context: Any) -> HTMLResponse:
    visit, reader, readers = getattr(request.state, "visit", None), None, []
    if visit:
        with suppress(TldrError):  # the page may be the one that says what is wrong with readers.yaml
            readers, reader = visit.readers, visit.named(request.query_params.get("reader")) or visit.named(None)
    shared = {
        "visit": visit,
        "reader": reader,
        "readers": readers,
        "path": request.url.path,
        "here": f"{request.url.path}?{request.url.query}".rstrip("?"),
        "progress": visit and visit.site.rebuilder.progress(),
    }
    return HTMLResponse(_environment().get_template(template).render(shared | context), status)


def go_back(back: str) -> RedirectResponse:
    """To a page of this site, whatever the form said."""
    return RedirectResponse(back if _OWN_PATH.fullmatch(back) else "/", 303)


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/api/")


def problem(request: Request, status: int, detail: str) -> Response:
    if wants_page(request):
        return page(request, "problem.html", status=status, title=HTTPStatus(status).phrase, detail=detail)
    return JSONResponse({"detail": detail}, status)


def invalid_fields(error: RequestValidationError) -> str:
    return "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())


def refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, NotFoundError | InputError | TableError):
        return problem(request, 404 if isinstance(error, NotFoundError) else 400, str(error))
    # A fault in the project's files or stores can quote other readers' requests.
    logging.getLogger(__name__).error("%s", error)
    visit = getattr(request.state, "visit", None)
    trusted = visit and visit.is_analyst
    return problem(request, 503, str(error) if trusted else "The project has a fault. The server's log names it.")


@pass_context
def _url(context: Context, path: str, **query: object) -> str:
    """Where there is a choice of readers, a link keeps the one chosen."""
    return address(path, **{"reader": context["reader"].name if context["readers"][1:] else None} | query)


@cache
def _environment() -> Environment:
    reports = PackageLoader("tldr_assets.delivery")
    environment = environment_for(ChoiceLoader([PackageLoader(__package__), PrefixLoader({"delivery": reports})]))
    environment.globals["url"] = _url
    return environment
