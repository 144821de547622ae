"""The research landscape."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import escape

from tldr_assets.errors import NotFoundError
from tldr_assets.project.releases import open_releases, read_live
from tldr_assets.project.research import landscape_page
from tldr_assets.tables.research import RESEARCH
from tldr_assets.web.rendering import address, page
from tldr_assets.web.visit import Visitor

api, pages = APIRouter(tags=["Research"]), APIRouter()

# The page's own policy narrows this to the one stylesheet that it carries.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


@dataclass(frozen=True)
class Rows:
    total: int
    rows: list[dict[str, Any]]


@api.get("/research")
def research_tables() -> dict[str, str]:
    """The tables of research indicators, and what each has one row per."""
    return {table.name: table.grain for table in RESEARCH.tables}


@api.get("/research/{table}")
def research_rows(
    visit: Visitor,
    table: str,
    offset: Annotated[int, Query(ge=0, le=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
) -> Rows:
    """A table's rows in the live release."""
    if not (declared := next((each for each in RESEARCH.tables if each.name == table), None)):
        raise NotFoundError(f"There is no research table “{table}”; /api/research lists them")
    if not open_releases(visit.project).live(RESEARCH):
        raise NotFoundError("No research indicators have been released yet")
    rows = read_live(visit.project, declared)
    return Rows(rows.height, rows.slice(offset, limit).to_dicts())


@pages.get("/research")
def research_page(request: Request, visit: Visitor, reader: str | None = None) -> Response:
    if not (landscape := landscape_page(visit.project)):
        return page(request, "research.html")
    home = escape(address("/", reader=reader))
    way_back = f'<nav class="byline"><a href="{home}">← Back to the current edition</a></nav><br>'
    return HTMLResponse(
        landscape.replace("<body>", f"<body>{way_back}", 1), headers={"Content-Security-Policy": _POLICY}
    )
