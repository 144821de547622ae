"""One day's tables, composed into a document for each reader."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date

import polars as pl

from tldr_assets.briefing.edits import Edit, rulings
from tldr_assets.briefing.report.document import Funnel, Point, Report, RisingTopic, Section
from tldr_assets.briefing.report.problems import find_problems
from tldr_assets.briefing.report.stories import Row, Stories, grouped
from tldr_assets.tables.topics import OTHER

_TOP = 3
# A near miss has at least this share of the score that it needed.
_NEAR = 0.75
_RISING_BURST = 2.0
_RISING_ARTICLES = 3
IS_RISING = (pl.col("topic") != OTHER) & (pl.col("burst") >= _RISING_BURST) & (pl.col("originals") >= _RISING_ARTICLES)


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
    story_links: pl.DataFrame,
    source_health: pl.DataFrame,
    written_summaries: pl.DataFrame,
    zone: str,
    edits: Sequence[Edit] = (),
) -> list[Report]:
    """A report for each reader in `requests`, in order of name.

    `report_entries` and `story_links` also hold the look-back; the other frames and the edits hold the day alone.
    """
    story_ids = stories.select("content_id", "story_id")
    matches = matches.join(story_ids, on="content_id")
    entries = report_entries.filter(day=day)
    ruled = rulings(edits, stories)
    misses = _near_misses(
        matches, pl.DataFrame(list(ruled), {"reader": pl.String, "story_id": pl.String}, orient="row")
    )
    wanted = pl.concat([entries["story_id"], misses["story_id"]])
    mentioned = Stories(
        content.join(story_ids.filter(pl.col("story_id").is_in(wanted.implode())), on="content_id"),
        earlier_entries=report_entries.filter(pl.col("day") < day),
        story_links=story_links,
        written_summaries=written_summaries,
        edits=edits,
        zone=zone,
    )

    entries_of = grouped(entries.sort("rank"), "reader")
    relevant_of = grouped(matches.filter("relevant").select("reader", "request", "story_id").unique(), "reader")
    misses_of = grouped(misses, "reader")
    story_count, rising = stories["story_id"].n_unique(), _rising(topic_metrics)
    problems = find_problems(source_health, refusals)
    healthy = int(source_health["status"].is_in(["ok", "empty"]).sum())

    reports = []
    for reader, asked in grouped(requests.drop("vector").sort("reader", "position"), "reader").items():
        rows, relevant = entries_of[reader], relevant_of[reader]
        dropped = {story_id for (whose, story_id), edit in ruled.items() if (whose, edit.action) == (reader, "drop")}
        left_out = {row["story_id"] for row in relevant} - {row["story_id"] for row in rows} - dropped
        reports.append(
            Report(
                reader=reader,
                day=day,
                zone=zone,
                funnel=Funnel(content.height, story_count, for_you=len(rows), already_told=len(left_out)),
                problems=problems,
                bottom_line=tuple(_point(row) for row in rows[:_TOP]),
                sections=_sections(asked, rows, relevant, dropped, mentioned),
                rising_topics=rising,
                near_misses=tuple(map(mentioned.near_miss, misses_of[reader])),
                healthy_sources=healthy,
            )
        )
    return reports


def _point(row: Row) -> Point:
    return Point(row["story_id"], row["request"], next(iter(row["sentences"] or ()), row["headline"]))


def _sections(
    asked: Sequence[Row], rows: Sequence[Row], relevant: Sequence[Row], dropped: Collection[str], stories: Stories
) -> tuple[Section, ...]:
    told_under = {row["story_id"]: row["request"] for row in rows}
    homes: defaultdict[str, list[str | None]] = defaultdict(list)
    for row in relevant:
        if row["story_id"] not in dropped:
            homes[row["request"]].append(told_under.get(row["story_id"]))
    titles = [request["request"] for request in asked]

    def section(title: str, text: str) -> Section:
        own = [row for row in rows if row["request"] == title]
        return Section(
            request=title,
            text=text,
            entries=tuple(stories.entry(row) for row in own if row["in_full"]),
            headlines=tuple(stories.entry(row) for row in own if not row["in_full"]),
            already_told=homes[title].count(None),
            told_under=tuple(other for other in titles if other != title and other in homes[title]),
            dropped=sum(row["request"] == title and row["story_id"] in dropped for row in relevant),
        )

    return tuple(section(request["request"], request["text"] or "") for request in asked)


def _near_misses(matches: pl.DataFrame, ruled: pl.DataFrame) -> pl.DataFrame:
    """Each reader's closest stories among those that answer none of their requests, and that no analyst ruled on."""
    score, margin = pl.col("score"), pl.col("margin")
    return (
        matches.filter(pl.col("blocked_by").is_null(), score >= _NEAR * (score - margin))
        .join(matches.filter("relevant"), on=["reader", "story_id"], how="anti")
        .join(ruled, on=["reader", "story_id"], how="anti")
        .sort(-margin, "content_id", "request")
        .unique(["reader", "story_id"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("reader") < _TOP)
    )


def _rising(topic_metrics: pl.DataFrame) -> tuple[RisingTopic, ...]:
    rising = topic_metrics.filter(IS_RISING)
    top = rising.sort(-pl.col("burst"), "topic").head(_TOP)
    return tuple(
        RisingTopic(*row) for row in top.select("topic", "originals", pl.col("expected").round(1), "sources").rows()
    )
