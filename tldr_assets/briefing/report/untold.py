"""The part of one day's report that no edition has held yet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple, Protocol

import polars as pl

from tldr_assets.briefing.entries import headline_of
from tldr_assets.briefing.prose.article import Article
from tldr_assets.briefing.prose.novelty import new_sentences
from tldr_assets.briefing.prose.summaries import choose_sentences
from tldr_assets.briefing.prose.wording import NOT, is_number, is_outcome
from tldr_assets.briefing.report.document import EarlierEntry, Entry, Problem, Report, Section
from tldr_assets.briefing.report.edition import Coverage, CoveredDay
from tldr_assets.briefing.report.stories import Row, find_gaps, list_outlets
from tldr_assets.digest import digest
from tldr_assets.settings.stories import EntrySettings

_NEW_SENTENCES = 12


class BuiltDays(Protocol):
    """The stored tables, read only as far as they are needed."""

    def articles(self, day: date) -> pl.DataFrame:
        """`content_id`, `story_id` and `first_seen_at`."""

    def followers(self, day: date, story_id: str) -> list[tuple[date, str]]:
        """The later days' stories on the same event."""

    def relevant(self, day: date, reader: str) -> dict[str, str]:
        """The articles that answer the reader, best first, each with why."""

    def content(self, day: date, content_ids: Sequence[str]) -> list[Row]:
        """Their rows of `content`, in that order."""


class Item(NamedTuple):
    day: date
    request: str
    in_full: bool
    entry: Entry


@dataclass(frozen=True)
class Untold:
    """`articles` are the ids of those that landed since. `covered` is how the day stands once this has gone out."""

    report: Report
    items: tuple[Item, ...]
    articles: frozenset[str]
    stories: int
    repeats: tuple[str, ...]  # the request of each told story that gained articles, but no news
    problems: tuple[Problem, ...]
    is_past: bool  # it can add only late items
    unseen: bool
    covered: CoveredDay


def find_untold(report: Report, version: str, coverage: Coverage, built: BuiltDays, settings: EntrySettings) -> Untold:
    day, before, articles = report.day, coverage.of(report.day), built.articles(report.day)
    landed = articles.filter(pl.col("first_seen_at") > before.landed_by) if before.landed_by else articles
    new_ids = frozenset(landed["content_id"])
    items, repeats, told, quoted = [], [], set(before.told), set(before.quoted)
    for section, in_full, shown in _entries(report):
        members = {shown.content_id, *_members(articles, shown.story_id)}
        is_chosen = (shown.pinned or shown.split) and day in coverage.days and shown.content_id not in before.quoted
        # Rebuilding a day that is past, say for an edited request, doesn't make its old articles news.
        is_due = day >= coverage.latest or bool(members & new_ids)
        if known := _known(day, shown.story_id, members, coverage, built):
            is_chosen = is_chosen and members.isdisjoint(before.quoted)
        entry = shown if is_chosen or (is_due and not known) else None
        if is_due and not entry:
            entry = _update(shown, report, section, members - set(before.told), known, coverage, built, settings)
        if entry:
            is_late = entry.content_id in new_ids and _was_over(day, coverage)
            late_from = entry.late_from or (day if is_late else None)
            items.append(Item(day, section.request, in_full, replace(entry, late_from=late_from)))
        elif members & new_ids:
            repeats.append(section.request)
        told |= members
        if entry or not known:
            quoted.add((entry or shown).content_id)

    marks = {digest(problem.origin, problem.kind, problem.refused_items): problem for problem in report.problems}
    is_archive = day < coverage.first and day not in coverage.days and not new_ids
    problems = () if is_archive else tuple(problem for mark, problem in marks.items() if mark not in before.problems)
    # While a build is under way, articles can be stored that the report doesn't know of yet.
    last_landed = articles["first_seen_at"].max() if articles.height == report.funnel.items else None
    landed_by = last_landed if isinstance(last_landed, datetime) else before.landed_by
    return Untold(
        report,
        tuple(items),
        new_ids,
        landed["story_id"].n_unique(),
        tuple(repeats),
        problems,
        is_past=_was_over(day, coverage),
        unseen=bool(items or new_ids or problems) or (day >= coverage.latest and day not in coverage.days),
        covered=CoveredDay(version, landed_by, tuple(sorted(told)), tuple(sorted(quoted)), tuple(marks)),
    )


def turns_the_story(article: Article, told: Sequence[Article]) -> bool:
    """Whether its headline has an outcome, a figure or a denial that the told articles lack.

    Another outlet's account of the same day nearly always has some new sentence, and is still the same news.
    """
    claims = set(article.claims(headline_of(article.title, article.text)))
    headlines = {key for each in told for key in each.claims(headline_of(each.title, each.text))}
    bodies = {key for each in told for line in each.body for key in each.claims(line)}
    return NOT in claims - headlines or any(is_outcome(key) or is_number(key) for key in claims - headlines - bodies)


def _entries(report: Report) -> Iterator[tuple[Section, bool, Entry]]:
    for section in report.sections:
        yield from ((section, True, entry) for entry in section.entries)
        yield from ((section, False, entry) for entry in section.headlines)


def _members(articles: pl.DataFrame, story_id: str) -> set[str]:
    return set(articles["content_id"].filter(articles["story_id"] == story_id))


def _was_over(day: date, coverage: Coverage) -> bool:
    """Whether an edition has reached that day since it ended."""
    return bool(coverage.days) and (day < coverage.latest or day == coverage.latest < coverage.made_on)


def _known(day: date, story_id: str, members: set[str], coverage: Coverage, built: BuiltDays) -> dict[date, list[str]]:
    """The event's articles that the reader has had: of this story, or of later ones that a late one now precedes."""
    known = {day: members.intersection(coverage.of(day).told)}
    for later, follower in built.followers(day, story_id) if day < coverage.latest and not known[day] else ():
        told = _members(built.articles(later), follower).intersection(coverage.of(later).told)
        known.setdefault(later, set()).update(told)
    return {at: sorted(ids) for at, ids in sorted(known.items(), reverse=True) if ids}


def _update(
    entry: Entry,
    report: Report,
    section: Section,
    added: set[str],
    known: dict[date, list[str]],
    coverage: Coverage,
    built: BuiltDays,
    settings: EntrySettings,
) -> Entry | None:
    """What articles that joined a told story add to it: the afternoon may reverse what the morning's edition said."""
    if not added:
        return None
    why = built.relevant(report.day, report.reader)
    earlier = [row for at, ids in known.items() for row in built.content(at, ids)]
    told = [Article(row["title"], row["text"]) for row in earlier]
    for row in built.content(report.day, [content_id for content_id in why if content_id in added]):
        article = Article(row["title"], row["text"])
        if report.day in known and not turns_the_story(article, told):
            continue
        if not (news := list(islice(new_sentences(article, told), _NEW_SENTENCES))):
            continue
        sentences = choose_sentences(
            article, news, section.text, most=settings.sentences, max_characters=settings.max_characters
        )
        (outlet,) = list_outlets([row])
        timeline = [
            EarlierEntry(was["day"], entry.story_id, headline_of(was["title"], was["text"]))
            for was in earlier
            if was["day"] == report.day and was["content_id"] in coverage.of(report.day).quoted
        ]
        return replace(
            entry,
            content_id=row["content_id"],
            status="update",
            headline=headline_of(row["title"], row["text"]),
            titled=bool(row["title"]),
            sentences=tuple(sentences),
            gaps=find_gaps(sentences, row["text"]),
            why=why[row["content_id"]],
            outlets=(outlet, *(other for other in entry.outlets if other.name.casefold() != outlet.name.casefold())),
            date_note=row["date_note"],
            timeline=(*timeline, *entry.timeline),
            written=None,
            late_from=entry.late_from if row["content_id"] == entry.content_id else None,
        )
    return None
