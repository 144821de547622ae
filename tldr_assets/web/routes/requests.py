"""Editing a reader's requests, and trying them on past days."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from fastapi import Request as WebRequest
from pydantic import BaseModel, Field

from tldr_assets.errors import InputError, NotFoundError
from tldr_assets.project import editing
from tldr_assets.project.backtest import Backtest, backtest
from tldr_assets.project.citations import plain
from tldr_assets.project.reading import stored_days
from tldr_assets.settings.readers import Reader, Request
from tldr_assets.tables.stories import REPORT_ENTRIES
from tldr_assets.web.rendering import address, go_back, page
from tldr_assets.web.visit import ForReader, Visitor

api, pages = APIRouter(tags=["Requests"]), APIRouter()

USUAL_DAYS = 14


class Draft(BaseModel):
    title: str = Field(default="", max_length=200, description="By default, the start of the text.")
    text: str = Field(default="", max_length=5000, description="What the reader wants to know; by default, the title.")
    require: list[str] = Field(default=[], description="Words that an article must have.")
    exclude: list[str] = Field(default=[], description="Words that rule an article out.")
    replaces: str = Field(default="", description="The title of the request that this edits; none for a new one.")

    def as_request(self) -> Request:
        given = {"title": " ".join(self.title.split()), "text": " ".join(self.text.split())}
        if not any(given.values()):
            raise InputError("Say what you want to know")
        words = {name: [word for word in getattr(self, name) if word.strip()] for name in ("require", "exclude")}
        try:
            return Request.model_validate({name: value for name, value in given.items() if value} | words)
        except ValueError:
            raise InputError("That request holds something that isn't text") from None


class DraftForm(Draft):
    days: int = Field(default=USUAL_DAYS, ge=1, le=366)
    save: bool = False

    def as_draft(self) -> Draft:
        """A form has each list of words in one box."""
        words = {name: ",".join(getattr(self, name)).split(",") for name in ("require", "exclude")}
        return Draft(title=self.title, text=self.text, replaces=self.replaces, **words)


@api.get("/requests")
def list_requests(reader: ForReader) -> list[Request]:
    """A reader's requests, as they now stand."""
    return list(reader.requests)


@api.post("/requests")
def save_request(visit: Visitor, reader: ForReader, draft: Draft) -> Request:
    """Add or edit a request. It applies from the latest built day on, which is then rebuilt."""
    request = _checked(reader, draft)
    editing.put_readers(visit.project, [Reader(name=reader.name, requests=(request,))])
    if draft.replaces not in ("", request.title):
        editing.remove_reader(visit.project, reader.name, draft.replaces)
    visit.site.rebuilder.ask()
    return request


@api.delete("/requests", status_code=204)
def delete_request(visit: Visitor, reader: ForReader, title: str) -> None:
    """Remove a request. Earlier days' reports keep it."""
    editing.remove_reader(visit.project, reader.name, title)
    visit.site.rebuilder.ask()


@api.post("/backtest")
def try_request(
    visit: Visitor,
    reader: ForReader,
    draft: Draft,
    days: Annotated[int, Query(ge=1, le=366, description="How many of the latest built days.")] = USUAL_DAYS,
) -> Backtest:
    """What a request would have gained and lost. Nothing is saved. An edit is tried under its present title."""
    request = _checked(reader, draft)
    request = request.model_copy(update={"title": draft.replaces or request.title})
    start = min(stored_days(visit.project, REPORT_ENTRIES)[-days:], default=None)
    return backtest(visit.project, request, reader=reader.name, start=start)


@pages.get("/requests")
def requests_page(request: WebRequest, reader: ForReader) -> Response:
    return page(request, "requests.html", requests=list_requests(reader))


@pages.get("/requests/edit")
def editor_page(request: WebRequest, reader: ForReader, title: str = "") -> Response:
    form = DraftForm.model_construct(**_titled(reader, title).model_dump(), replaces=title) if title else DraftForm()
    return page(request, "request.html", form=form, tried=None, fault=None)


@pages.post("/requests/edit")
def editor_form(request: WebRequest, visit: Visitor, reader: ForReader, form: Annotated[DraftForm, Form()]) -> Response:
    try:
        if form.save:
            save_request(visit, reader, form.as_draft())
            return go_back(address("/requests", reader=reader.name))
        tried = try_request(visit, reader, form.as_draft(), form.days)
    except (InputError, NotFoundError) as error:  # what was typed is kept
        return page(request, "request.html", status=400, form=form, tried=None, fault=str(error))
    return page(request, "request.html", form=form, tried=tried, fault=None)


@pages.post("/requests/delete")
def delete_form(visit: Visitor, reader: ForReader, title: Annotated[str, Form()]) -> Response:
    delete_request(visit, reader, title)
    return go_back(address("/requests", reader=reader.name))


def _titled(reader: Reader, title: str) -> Request:
    for request in reader.requests:
        if request.title == title:
            return request
    raise NotFoundError(f"{reader.name} has no request titled “{title}”")


def _checked(reader: Reader, draft: Draft) -> Request:
    request, replaced = draft.as_request(), draft.replaces and _titled(reader, draft.replaces)
    if any(plain(other.title) == plain(request.title) for other in reader.requests if other != replaced):
        raise InputError(f"There is already a request titled “{request.title}”")
    return request
