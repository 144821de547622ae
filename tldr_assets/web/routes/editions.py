"""The current edition, its approval, and those that went out. Nothing here sends."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, Field

from tldr_assets.briefing.report.edition import Edition
from tldr_assets.errors import NotFoundError
from tldr_assets.project import editions
from tldr_assets.stores.editions import Issue
from tldr_assets.web.rendering import address, go_back, page
from tldr_assets.web.routes.curation import dropped_on, standing_ratings
from tldr_assets.web.visit import ForReader, Visitor

api, pages = APIRouter(tags=["Editions"]), APIRouter()


@dataclass(frozen=True)
class Current:
    state: Literal["awaits_approval", "approved", "pending", "issued"]
    token: str
    edition: Edition


class Approval(BaseModel):
    token: str = Field(description="That of the edition that you read. If it has changed since, nothing is approved.")


@api.get("/edition")
def current_edition(visit: Visitor, reader: ForReader) -> Current:
    """The edition that will go out next or, if nothing has been built since, the last that did."""
    if pending := editions.pending_edition(visit.project, reader.name):
        edition = pending.edition
        if pending.awaits_approval:
            return Current("awaits_approval", edition.token, edition)
        return Current("approved" if reader.approval else "pending", edition.token, edition)
    if not (issues := list_editions(visit, reader)):
        raise NotFoundError(f"{reader.name} has no report yet")
    edition = get_edition(visit, reader, issues[0].number)
    return Current("issued", edition.token, edition)


@api.get("/approvals")
def awaiting_approval(visit: Visitor) -> list[str]:
    """The readers whose editions wait for an analyst."""
    held = (reader.name for reader in visit.readers if reader.approval)
    return [name for name in held if (found := editions.pending_edition(visit.project, name)) and found.awaits_approval]


@api.post("/edition/approval")
def approve_edition(visit: Visitor, reader: ForReader, approval: Approval) -> Edition:
    """Let the pending edition go out at the next delivery."""
    visit.require_analyst("approve an edition")
    return editions.approve(visit.project, reader.name, approval.token)


@api.get("/editions")
def list_editions(visit: Visitor, reader: ForReader) -> list[Issue]:
    """Those that went out, latest first, with how each fared on each channel."""
    return editions.sent_editions(visit.project, reader.name)


@api.get("/editions/{number}")
def get_edition(visit: Visitor, reader: ForReader, number: int) -> Edition:
    """An edition as it went out."""
    return editions.sent_edition(visit.project, reader.name, number)


@pages.get("/")
def current_page(request: Request, visit: Visitor, reader: str | None = None) -> Response:
    if not visit.readers:
        return page(request, "welcome.html")
    chosen = visit.reader(reader)
    try:
        current = current_edition(visit, chosen)
    except NotFoundError:
        return page(request, "welcome.html")
    return _edition_page(request, visit, chosen, current)


@pages.get("/editions/{number}")
def sent_page(request: Request, visit: Visitor, reader: ForReader, number: int) -> Response:
    edition = get_edition(visit, reader, number)
    return _edition_page(request, visit, reader, Current("issued", edition.token, edition))


@pages.get("/approvals")
def approvals_page(request: Request, visit: Visitor) -> Response:
    return page(request, "approvals.html", waiting=awaiting_approval(visit))


@pages.post("/approval")
def approval_form(visit: Visitor, reader: ForReader, approval: Annotated[Approval, Form()]) -> Response:
    approve_edition(visit, reader, approval)
    return go_back(address("/", reader=reader.name))


@pages.get("/feed.atom")
def feed(visit: Visitor, reader: ForReader) -> Response:
    return Response(editions.atom_feed(visit.project, reader.name), media_type="application/atom+xml")


def _edition_page(request: Request, visit: Visitor, reader: ForReader, current: Current) -> Response:
    edition, issues = current.edition, {issue.number: issue for issue in list_editions(visit, reader)}
    report, ratings = edition.report, standing_ratings(visit, reader)
    dropped = [] if current.state == "issued" else dropped_on(visit, reader, report.since or report.day, report.day)
    return page(request, "edition.html", current=current, issues=issues, ratings=ratings, dropped=dropped)
