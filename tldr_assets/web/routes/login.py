"""Logging in and out."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from tldr_assets.web.guard import COOKIE
from tldr_assets.web.rendering import go_back, page
from tldr_assets.web.tokens import holder_of

pages = APIRouter()

_REMEMBERED = timedelta(days=90)


@pages.get("/login")
def login_page(request: Request, back: str = "/") -> Response:
    return page(request, "login.html", back=back, wrong=False) if request.app.state.site.needs_login else go_back(back)


@pages.post("/login")
def log_in(request: Request, token: Annotated[str, Form()] = "", back: Annotated[str, Form()] = "/") -> Response:
    if not holder_of(request.app.state.site.project, token):
        return page(request, "login.html", status=403, back=back, wrong=True)
    answer, secure = go_back(back), request.headers.get("origin", "").startswith("https:")
    answer.set_cookie(COOKIE, token.strip(), int(_REMEMBERED.total_seconds()), httponly=True, secure=secure)
    return answer


@pages.post("/logout")
def log_out() -> Response:
    answer = go_back("/login")
    answer.delete_cookie(COOKIE)
    return answer
