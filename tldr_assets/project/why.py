"""Why a reader did or didn't see an article."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import polars as pl

from tldr_assets.briefing.edits import Edit, rulings
from tldr_assets.briefing.entries import headline_of
from tldr_assets.briefing.report.document import EarlierEntry
from tldr_assets.briefing.stories.timeline import Threads
from tldr_assets.digest import digest
from tldr_assets.project.build import Build
from tldr_assets.project.citations import choose, plain
from tldr_assets.project.finding import (
    FINDING_COLUMNS,
    Found,
    describe,
    is_link,
    named_exactly,
    pattern_of,
    read_day,
    search_articles,
)
from tldr_assets.project.folder import Project
from tldr_assets.project.reading import Day, day_range
from tldr_assets.project.scoring import Score, scores_of
from tldr_assets.project.timeline import thread
from tldr_assets.sources.withdrawal import ForgottenList, link_mark
from tldr_assets.stores.edits import EditLog
from tldr_assets.stores.formats import read_frame
from tldr_assets.tables.matching import REQUESTS
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES, STORY_LINKS

Verdict = Literal[
    "never_collected",
    "refused",
    "forgotten",
    "not_built",
    "no_requests",
    "excluded",
    "below_cut",
    "merged",
    "dropped",
    "already_told",
    "shown",
]


@dataclass(frozen=True)
class Placed:
    """An entry in the report of the article's day."""

    story_id: str
    content_id: str
    request: str
    rank: int
    status: Literal["new", "update"]
    in_full: bool
    headline: str


@dataclass(frozen=True)
class Explanation:
    verdict: Verdict
    reader: str
    article: Found | None = None
    scores: tuple[Score, ...] = ()  # for each of the reader's requests, the deciding one first
    entry: Placed | None = None  # shown, merged: the entry for its story
    told: EarlierEntry | None = None  # already_told: the entry that told it, if that is still stored
    edit: Edit | None = None  # the pin or drop that bears on it
    cause: str = ""  # refused: where and why; forgotten: when
    stale: bool = False  # the day was built before a change to the edits or settings


def explain(
    project: Project, article: str, *, reader: str | None = None, day: Day = None, most: int = 5
) -> list[Explanation]:
    """One for each of the latest articles with that link, id or title; never none. It stores nothing."""
    reader = choose(reader, [each.name for each in project.roster.readers], "reader")
    built = search_articles(project, article, day)
    waiting = [Explanation("not_built", reader, found) for found in _landed(project, article, day, built)[:most]]
    explained = [_explain_built(project, found, reader) for found in describe(project, built.head(most))]
    return [*waiting, *explained][:most] or [_explain_absent(project, article, reader, day)]


def _explain_built(project: Project, article: Found, reader: str) -> Explanation:
    build, day = Build(project), article.day
    stories = read_day(project, STORIES, day)
    own = stories.filter(content_id=article.content_id)["story_id"]
    if own.is_empty() or day not in build.days_with_input(REPORT_ENTRIES):
        return Explanation("not_built", reader, article)
    if read_day(project, REQUESTS, day, "reader").filter(reader=reader).is_empty():
        return Explanation("no_requests", reader, article)

    edits, scores = EditLog(project.lake).in_force(), scores_of(project, article, reader)
    edit = rulings(edits, stories).get((reader, own[0]))
    stale = any(
        build.fingerprints(table, [day], build.stored)[day] != build.stored(table)[day]
        for table in (STORIES, REPORT_ENTRIES)
    )
    known = Explanation("shown", reader, article, scores, edit=edit, stale=stale)
    shown = read_day(project, REPORT_ENTRIES, day).filter(reader=reader, story_id=own[0])
    if shown.height:
        entry = Placed(**shown.select(*Placed.__annotations__).row(0, named=True))
        return replace(known, verdict="shown" if entry.content_id == article.content_id else "merged", entry=entry)
    if edit and edit.action == "drop":
        return replace(known, verdict="dropped")
    if not scores[0].relevant:
        return replace(known, verdict="excluded" if scores[0].margin >= 0 else "below_cut")
    return _explain_repeat(project, known, day, own[0], edits)


def _explain_repeat(project: Project, known: Explanation, day: date, story_id: str, edits: list[Edit]) -> Explanation:
    """Goes back through reprints that were left out too, however many, to the entry or the drop that began them."""
    days = sorted(set(thread(project, day, story_id, later=False).values()))
    entries = project.read(REPORT_ENTRIES, days, ["day", "story_id", "headline", "reader"])
    told = {row[1]: EarlierEntry(*row) for row in entries.filter(reader=known.reader).drop("reader").rows()}
    ruled = rulings(edits, project.read(STORIES, days))
    dropped = {key: edit for (reader, key), edit in ruled.items() if (reader, edit.action) == (known.reader, "drop")}
    threads = Threads(project.read(STORY_LINKS, days))
    last = next(threads.before(story_id, told.keys() | dropped.keys()), "")
    if last in dropped:
        return replace(known, verdict="dropped", edit=dropped[last])
    return replace(known, verdict="already_told", told=told.get(last))


def _landed(project: Project, citation: str, day: Day, built: pl.DataFrame) -> list[Found]:
    """Items that were collected, on days later than any built match, and that no table has yet."""
    first, last = day_range(day, day)
    newest = built["day"][0] if built.height else date.min
    segments = [each for each in project.landing.segments() if each.kind == "items" and first <= each.day <= last]
    found = {}
    for segment in sorted((each for each in segments if each.day > newest), reverse=True):
        for row in _fitting(project, segment.name, citation):
            found[row.day, row.content_id] = row
    return list(found.values())


def _fitting(project: Project, name: str, citation: str) -> Iterator[Found]:
    rows = read_frame(project.lake, name, (*FINDING_COLUMNS, "source"))
    if rows is not None:
        fitting = named_exactly(citation, rows)
        for day, key, title, source, url in fitting["day", "content_id", "title", "source", "url"].rows():
            yield Found(day, key, headline_of(title, ""), source, url)


def _explain_absent(project: Project, citation: str, reader: str, day: Day) -> Explanation:
    first, last = day_range(day, day)
    days = {each.day for each in project.landing.segments() if each.kind == "refused" and first <= each.day <= last}
    raw = pl.col("raw").str.replace_all(r"\/", "/", literal=True)
    refused = project.landing.refusals(days).filter(raw.str.contains(pattern_of(citation)))
    if refused.height:
        origin, place, cause = refused["origin", "place", "cause"].row(-1)
        return Explanation("refused", reader, cause=f"{', '.join(filter(None, (origin, place)))}: {cause}")
    trace = link_mark(citation.strip()) if is_link(citation) else digest(plain(citation))
    for each in ForgottenList(project.lake).entries:
        if trace in each.traces or each.target == citation:
            return Explanation("forgotten", reader, cause=each.on)
    return Explanation("never_collected", reader)
