"""Who is asking, and for which reader. Routes get a reader's name from here alone, so one check covers them all."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request

from tldr_assets.errors import InputError, NotFoundError
from tldr_assets.project.folder import Project
from tldr_assets.settings.readers import Reader
from tldr_assets.web.site import Site


@dataclass(frozen=True)
class Visit:
    site: Site
    project: Project
    user: str | None  # who logged in; nobody does on loopback

    @property
    def is_analyst(self) -> bool:
        analysts = [name.casefold() for name in self.project.settings.site.analysts]
        return self.user is None or self.user.casefold() in analysts

    @property
    def readers(self) -> list[Reader]:
        """Those whose requests and reports this visitor may see, themselves first."""
        allowed = [each for each in self.project.roster.readers if self.is_analyst or each.name == self.user]
        return sorted(allowed, key=lambda each: each.name != self.user)

    def named(self, name: str | None) -> Reader | None:
        return next((each for each in self.readers if not name or each.name.casefold() == name.casefold()), None)

    def reader(self, name: str | None) -> Reader:
        """Someone else's name gets the same answer as nobody's."""
        if found := self.named(name):
            return found
        raise NotFoundError(f"You have no reader named “{name}”" if name else "readers.yaml has no readers yet")

    def require_analyst(self, what: str) -> None:
        if not self.is_analyst:
            raise HTTPException(403, f"Only an analyst may {what}")


def _visit(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


Visitor = Annotated[Visit, Depends(_visit)]


def _reader(
    request: Request,
    visit: Visitor,
    reader: Annotated[str | None, Query(description="A reader's name; by default yours, or the only one.")] = None,
) -> Reader:
    guessing = not (reader or visit.user) and len(visit.readers) > 1
    if guessing and (request.method != "GET" or request.url.path.startswith("/api/")):
        raise InputError(f"Say which reader, with ?reader=NAME: {', '.join(each.name for each in visit.readers)}")
    return visit.reader(reader)


ForReader = Annotated[Reader, Depends(_reader)]
