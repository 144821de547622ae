"""Evaluation keys: the articles that a request should find."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from tldr_assets.errors import InputError
from tldr_assets.project.citations import plain
from tldr_assets.project.feedback import Added
from tldr_assets.project.folder import Project
from tldr_assets.stores.journal import Entry, Journal


@dataclass(frozen=True, kw_only=True)
class Key:
    """Neither the request nor the article has to exist yet."""

    request: str  # its title
    article: str  # its content_id, own id, link or title
    reader: str | None = None  # by default, every reader with a request of that title
    score: float = 1.0  # how well it answers, from 0 (not at all) to 1
    text: str = ""  # what a good summary would say
    day: date | None = None  # the article's, where ids or titles recur


def add_keys(project: Project, keys: Iterable[Key]) -> Added:
    """Record them, once however often they are given. A key for the same request and article replaces the old one."""
    added, entries = Added(), []
    for at, key in enumerate(keys):
        if not (key.request.strip() and key.article.strip()):
            added.refused[at] = InputError("A key needs a request's title, and an article's link, title or id")
        elif not 0 <= key.score <= 1:
            added.refused[at] = InputError(f"The score {key.score} is not from 0 to 1")
        else:
            entries.append(vars(key) | {"article": key.article.strip(), "day": key.day and key.day.isoformat()})
    with project.lock("keys"):
        standing = _standing(read_keys(project))
        fresh = [entry for subject, entry in _standing(entries).items() if standing.get(subject) != entry]
        Journal(project.lake, "keys").append(fresh)
    added.new, added.known = len(fresh), len(entries) - len(fresh)
    return added


def read_keys(project: Project) -> list[Entry]:
    """The keys that stand, each with the fields of `Key`."""
    return list(_standing(Journal(project.lake, "keys").read()).values())


def _standing(entries: list[Entry]) -> dict[tuple[str, ...], Entry]:
    return {(plain(one["reader"] or ""), plain(one["request"]), one["article"], one["day"]): one for one in entries}
