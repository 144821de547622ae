"""One day's tables, composed into a document for each reader."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise
from math import inf
from typing import Any

import polars as pl

from tldr_assets.briefing.entries import headline_of
from tldr_assets.briefing.report.document import (
    EarlierEntry,
    Entry,
    Funnel,
    NearMiss,
    Outlet,
    Point,
    Problem,
    Report,
    RisingTopic,
    Section,
)
from tldr_assets.tables.topics import OTHER

Row = dict[str, Any]

_TOP = 3
# A near miss has at least this share of the score that it needed.
_NEAR = 0.75
_RISING_BURST = 2.0
_RISING_ARTICLES = 3


def compose_reports(
    day: date,
    *,
    requests: pl.DataFrame,
    report_entries: pl.DataFrame,
    matches: pl.DataFrame,
    stories: pl.DataFrame,
    content: pl.DataFrame,
    topic_metrics: pl.DataFrame,
    refusals: pl.DataFrame,
    zone: str,
) -> list[Report]:
    """A report for each reader in `requests`, in order of name."""
    story_ids = stories.select("content_id", "story_id")
    matches = matches.join(story_ids, on="content_id")
    misses = _near_misses(matches)
    wanted = pl.concat([report_entries["story_id"], misses["story_id"]])
    articles = _Articles(content.join(story_ids.filter(pl.col("story_id").is_in(wanted.implode())), on="content_id"))

    entries_of = _grouped(report_entries.sort("rank"), "reader")
    relevant_of = _grouped(matches.filter("relevant").select("reader", "request", "story_id").unique(), "reader")
    misses_of = _grouped(misses, "reader")
    story_count, problems, rising = stories["story_id"].n_unique(), _problems(refusals), _rising(topic_metrics)

    reports = []
    for reader, asked in _grouped(requests.drop("vector").sort("reader", "position"), "reader").items():
        rows, relevant = entries_of[reader], relevant_of[reader]
        left_out = {row["story_id"] for row in relevant} - {row["story_id"] for row in rows}
        reports.append(
            Report(
                reader=reader,
                day=day,
                zone=zone,
                funnel=Funnel(content.height, story_count, for_you=len(rows), already_told=len(left_out)),
                problems=problems,
                bottom_line=tuple(_point(row) for row in rows[:_TOP]),
                sections=_sections(asked, rows, relevant, articles),
                rising_topics=rising,
                near_misses=tuple(map(articles.near_miss, misses_of[reader])),
            )
        )
    return reports


def _grouped(frame: pl.DataFrame, column: str) -> defaultdict[str, list[Row]]:
    groups = defaultdict(list)
    for row in frame.iter_rows(named=True):
        groups[row[column]].append(row)
    return groups


class _Articles:
    """The articles of every story that some report mentions."""

    def __init__(self, content: pl.DataFrame) -> None:
        columns = content.select("content_id", "story_id", "title", "text", "source", "url", "date_note")
        self._by_story = _grouped(columns.sort("source", pl.col("url").is_null(), "content_id"), "story_id")
        self._by_id = {row["content_id"]: row for rows in self._by_story.values() for row in rows}

    def entry(self, row: Row) -> Entry:
        quoted = self._by_id[row["content_id"]]
        earlier = row["earlier_day"], row["earlier_story_id"], row["earlier_headline"] or ""
        sentences = tuple(row["sentences"] or ())
        return Entry(
            rank=row["rank"],
            story_id=row["story_id"],
            content_id=row["content_id"],
            status=row["status"],
            headline=row["headline"],
            titled=bool(quoted["title"]),
            sentences=sentences,
            gaps=_gaps(sentences, quoted["text"]),
            why=row["why"] or "",
            outlets=_outlets([quoted, *self._by_story[row["story_id"]]]),
            date_note=quoted["date_note"],
            earlier=EarlierEntry(*earlier) if row["earlier_story_id"] else None,
        )

    def near_miss(self, row: Row) -> NearMiss:
        article = self._by_id[row["content_id"]]
        headline = headline_of(article["title"], article["text"])
        return NearMiss(row["content_id"], row["request"], headline, _outlets([article])[0])


def _gaps(sentences: Sequence[str], text: str) -> tuple[int, ...]:
    unspaced = "".join(text.split()) if sentences[1:] else ""
    return tuple(at for at, pair in enumerate(pairwise(sentences), 1) if "".join("".join(pair).split()) not in unspaced)


def _outlets(articles: Iterable[Row]) -> tuple[Outlet, ...]:
    """Each outlet once, with the link of its first article."""
    outlets: dict[str, Outlet] = {}
    for article in articles:
        name = article["source"] or "Unnamed source"
        outlets.setdefault(name.casefold(), Outlet(name, article["url"] or None))
    return tuple(outlets.values())


def _point(row: Row) -> Point:
    return Point(row["story_id"], row["request"], next(iter(row["sentences"] or ()), row["headline"]))


def _sections(
    asked: Sequence[Row], rows: Sequence[Row], relevant: Sequence[Row], articles: _Articles
) -> tuple[Section, ...]:
    told_under = {row["story_id"]: row["request"] for row in rows}
    homes: defaultdict[str, list[str | None]] = defaultdict(list)
    for row in relevant:
        homes[row["request"]].append(told_under.get(row["story_id"]))
    titles = [request["request"] for request in asked]

    def section(title: str, text: str) -> Section:
        own = [row for row in rows if row["request"] == title]
        return Section(
            request=title,
            text=text,
            entries=tuple(articles.entry(row) for row in own if row["in_full"]),
            headlines=tuple(articles.entry(row) for row in own if not row["in_full"]),
            already_told=homes[title].count(None),
            told_under=tuple(other for other in titles if other != title and other in homes[title]),
        )

    return tuple(section(request["request"], request["text"] or "") for request in asked)


def _near_misses(matches: pl.DataFrame) -> pl.DataFrame:
    """Each reader's closest stories among those that answer none of their requests."""
    score, margin = pl.col("score"), pl.col("margin")
    return (
        matches.filter(pl.col("blocked_by").is_null(), score >= _NEAR * (score - margin))
        .join(matches.filter("relevant"), on=["reader", "story_id"], how="anti")
        .sort(-margin, "content_id", "request")
        .unique(["reader", "story_id"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("reader") < _TOP)
    )


def _rising(topic_metrics: pl.DataFrame) -> tuple[RisingTopic, ...]:
    rising = topic_metrics.filter(
        pl.col("topic") != OTHER, pl.col("burst") >= _RISING_BURST, pl.col("originals") >= _RISING_ARTICLES
    )
    top = rising.sort(-pl.col("burst"), "topic").head(_TOP)
    return tuple(
        RisingTopic(*row) for row in top.select("topic", "originals", pl.col("expected").round(1), "sources").rows()
    )


def _problems(refusals: pl.DataFrame) -> tuple[Problem, ...]:
    """One for each file or source, with its first refusal as the example."""
    problems = []
    for origin, rows in sorted(_grouped(refusals.select("origin", "place", "cause"), "origin").items()):
        first = min(rows, key=lambda row: _reading_order(row["place"]))
        detail = f"{first['place']}: {first['cause']}" if first["place"] else first["cause"]
        problems.append(Problem(origin, detail, refused_items=sum(bool(row["place"]) for row in rows)))
    return tuple(problems)


def _reading_order(place: str) -> tuple[bool, list[float], str]:
    """The whole file, then line 9 before line 10, then places without a number."""
    return bool(place), [float(number) for number in re.findall(r"\d+", place)] or [inf], place
