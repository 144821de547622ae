"""What readers said of the articles that they were shown."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cache
from typing import Literal, get_args

import polars as pl

from tldr_assets.errors import InputError, NotFoundError, TldrError
from tldr_assets.project.citations import choose, find_articles, reader_named
from tldr_assets.project.folder import Project
from tldr_assets.stores.journal import Entry, Journal
from tldr_assets.tables.matching import MATCHES

Kind = Literal["useful", "not_relevant", "already_knew", "click"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, kw_only=True)
class Feedback:
    """One rating or click. The reader may be left out if there is only one."""

    kind: Kind | None = None  # without one, a score of 0.5 or more is `useful` and a lower one `not_relevant`
    article: str | None = None  # its content_id, own id, link or title
    reader: str | None = None
    request: str | None = None  # its title; by default the reader's request that the article matched best
    day: date | None = None  # the article's; by default the latest that has it
    given_at: datetime | None = None  # by default now; without a zone, in the project's
    score: float | None = None  # from 0 to 1
    uid: str | None = None  # another system's id for it


@dataclass
class Added:
    new: int = 0
    known: int = 0  # on record already
    unlinked: int = 0  # of the new, those kept without an article
    refused: dict[int, TldrError] = field(default_factory=dict)  # by position in what was given


def add_feedback(project: Project, feedback: Iterable[Feedback], *, keep_unlinked: bool = False) -> Added:
    """Record it all, once however often it is given. What can't be used is refused, and the rest goes on.

    With `keep_unlinked`, feedback whose article, reader or request is unknown is kept, though it teaches nothing.
    """
    added, entries = Added(), []
    given = [replace(one, given_at=_in_zone(one.given_at, project)) for one in feedback]
    linker = _Linker(project, given)
    for at, one in enumerate(given):
        try:
            entry = _as_given(one, project)
            try:
                entry |= linker.link(one)
            except NotFoundError:
                if not keep_unlinked:
                    raise
            entries.append(entry)
        except (InputError, NotFoundError) as error:
            added.refused[at] = error

    with project.lock("feedback"):
        fresh = _not_on_record(entries, read_feedback(project), datetime.now(project.zone).isoformat())
        Journal(project.lake, "feedback").append(fresh)
    added.new, added.known = len(fresh), len(entries) - len(fresh)
    added.unlinked = sum(not entry["content_id"] for entry in fresh)
    return added


def rate(
    project: Project,
    article: str,
    kind: Kind,
    *,
    reader: str | None = None,
    request: str | None = None,
    day: date | None = None,
) -> bool:
    """Record one rating or click, given now. False if it was on record already."""
    added = add_feedback(project, [Feedback(kind=kind, article=article, reader=reader, request=request, day=day)])
    for error in added.refused.values():
        raise error
    return bool(added.new)


def read_feedback(project: Project) -> list[Entry]:
    """In the order given. Each has the fields of `Feedback`, and if linked a `content_id` and what was `asked`."""
    entries = Journal(project.lake, "feedback").read()
    return sorted(entries, key=lambda entry: datetime.fromisoformat(entry["given_at"]))


def subject_of(entry: Entry) -> tuple[object, ...]:
    """Of entries with one subject, the last stands. A click never replaces a rating."""
    if not entry["content_id"]:
        return tuple(entry[name] for name in ("reader", "request", "article", "uid", "kind", "score"))
    return entry["reader"], entry["request"], entry["day"], entry["content_id"], entry["kind"] == "click"


def _not_on_record(entries: list[Entry], record: list[Entry], now: str) -> list[Entry]:
    seen = {(subject_of(entry), entry["kind"], entry["given_at"]) for entry in record}
    standing = {subject_of(entry): entry["kind"] for entry in record}
    dated = {(subject_of(entry), entry["kind"], entry["given_at"]): entry for entry in entries if entry["given_at"]}
    undated = {subject_of(entry): entry for entry in entries if not entry["given_at"]}
    return [entry for key, entry in dated.items() if key not in seen] + [
        entry | {"given_at": now} for subject, entry in undated.items() if standing.get(subject) != entry["kind"]
    ]


def _in_zone(moment: datetime | None, project: Project) -> datetime | None:
    return moment and (moment.astimezone(project.zone) if moment.tzinfo else moment.replace(tzinfo=project.zone))


def _as_given(one: Feedback, project: Project) -> Entry:
    if one.score is not None and not 0 <= one.score <= 1:
        raise InputError(f"The score {one.score} is not from 0 to 1")
    kind = one.kind or (None if one.score is None else "useful" if one.score >= 0.5 else "not_relevant")
    if kind not in KINDS:
        raise InputError(f"A rating is one of {', '.join(KINDS)}" + (f", not “{kind}”" if kind else ""))
    if one.given_at and one.given_at.date() > project.today():
        raise InputError(f"The rating is dated {one.given_at.date()}, in the future")
    dates = {"day": one.day and one.day.isoformat(), "given_at": one.given_at and one.given_at.isoformat()}
    return vars(one) | dates | {"kind": kind, "content_id": None}


class _Linker:
    def __init__(self, project: Project, given: list[Feedback]) -> None:
        self._project = project
        self._articles = find_articles(project, {self._citation(one) for one in given if one.article})
        store, columns = project.store(MATCHES.role), ["reader", "request", "content_id", "relevant", "margin"]
        self._matches = cache(lambda day: store.read(MATCHES, [day], columns).sort("relevant", "margin").reverse())

    def link(self, one: Feedback) -> Entry:
        reader = reader_named(self._project, one.reader)
        if not one.article:
            raise NotFoundError("Name an article by its link, title or id")
        if (citation := self._citation(one)) not in self._articles:
            when = f" on {one.day}" if one.day else f" by {one.given_at.date()}" if one.given_at else ""
            raise NotFoundError(f"No article{when} has the link, title or id “{one.article}”")
        day, content_ids = self._articles[citation]
        asked = {request.title: request.text for request in reader.requests}
        titles = [choose(one.request, asked, f"request of {reader.name}'s")] if one.request else list(asked)
        matched: pl.DataFrame = self._matches(day).filter(
            pl.col("reader") == reader.name, pl.col("request").is_in(titles), pl.col("content_id").is_in(content_ids)
        )
        if matched.height:
            title, content_id = matched["request", "content_id"].row(0)
        else:
            title, content_id = choose(None, titles, f"request of {reader.name}'s"), content_ids[0]
        link = {"reader": reader.name, "request": title, "asked": asked[title]}
        return link | {"day": day.isoformat(), "content_id": content_id}

    @staticmethod
    def _citation(one: Feedback) -> tuple[str, date, date]:
        latest = one.given_at.date() if one.given_at else date.max
        return (one.article or "").strip(), one.day or date.min, min(one.day or date.max, latest)
