"""A row of `report_entries`, with all that a reader sees beside it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import polars as pl

from tldr_assets.briefing.edits import Edit, rulings, with_stories
from tldr_assets.briefing.entries import headline_of
from tldr_assets.briefing.report.document import EarlierEntry, Entry, NearMiss, Outlet, Written
from tldr_assets.briefing.stories.timeline import Threads

Row = dict[str, Any]


def grouped(frame: pl.DataFrame, column: str) -> defaultdict[str, list[Row]]:
    groups = defaultdict(list)
    for row in frame.iter_rows(named=True):
        groups[row[column]].append(row)
    return groups


class Stories:
    """The stories that some report mentions. `content` has their articles, each with its `story_id`."""

    def __init__(
        self,
        content: pl.DataFrame,
        *,
        earlier_entries: pl.DataFrame,
        story_links: pl.DataFrame,
        written_summaries: pl.DataFrame,
        edits: Sequence[Edit],
        zone: str,
    ) -> None:
        # Last night's news is in good time this morning.
        published = pl.col("published_at").dt.convert_time_zone(zone).dt.date()
        content = content.with_columns(late_from=pl.when(published < pl.col("day").dt.offset_by("-1d")).then(published))
        columns = content.select("content_id", "story_id", "title", "text", "source", "url", "date_note", "late_from")
        self._by_story = grouped(columns.sort("source", pl.col("url").is_null(), "content_id"), "story_id")
        self._by_id = {row["content_id"]: row for rows in self._by_story.values() for row in rows}
        self._links = story_links
        self._told: dict[str, dict[str, EarlierEntry]] = defaultdict(dict)
        for reader, day, story_id, headline in earlier_entries["reader", "day", "story_id", "headline"].rows():
            self._told[reader][story_id] = EarlierEntry(day, story_id, headline)
        written = written_summaries.drop_nulls("text")["reader", "story_id", "text", "model"]
        self._written = {(reader, story_id): Written(text, model) for reader, story_id, text, model in written.rows()}
        self._pinned = {key for key, edit in rulings(edits, content).items() if edit.action == "pin"}
        self._split = {story_id for _, story_id in with_stories(edits, content, "split")}
        self._notes = defaultdict(list)
        for edit, story_id in with_stories(edits, content, "annotate"):
            self._notes[edit.reader, story_id].append(edit.text)

    def entry(self, row: Row) -> Entry:
        key = reader, story_id = row["reader"], row["story_id"]
        quoted, told = self._by_id[row["content_id"]], self._told[reader]
        sentences = tuple(row["sentences"] or ())
        return Entry(
            rank=row["rank"],
            story_id=story_id,
            content_id=row["content_id"],
            status=row["status"],
            headline=row["headline"],
            titled=bool(quoted["title"]),
            sentences=sentences,
            gaps=find_gaps(sentences, quoted["text"]),
            why=row["why"] or "",
            outlets=list_outlets([quoted, *self._by_story[story_id]]),
            date_note=quoted["date_note"],
            timeline=tuple(told[at] for at in self._threads.before(story_id, told))
            if row["status"] == "update"
            else (),
            late_from=quoted["late_from"],
            written=self._written.get(key),
            pinned=key in self._pinned,
            split=story_id in self._split,
            notes=tuple(self._notes.get(key, ())),
        )

    def near_miss(self, row: Row) -> NearMiss:
        article = self._by_id[row["content_id"]]
        headline = headline_of(article["title"], article["text"])
        return NearMiss(row["content_id"], row["request"], headline, list_outlets([article])[0])

    @cached_property
    def _threads(self) -> Threads:
        return Threads(self._links)


def find_gaps(sentences: Sequence[str], text: str) -> tuple[int, ...]:
    unspaced = "".join(text.split()) if sentences[1:] else ""
    return tuple(at for at, pair in enumerate(pairwise(sentences), 1) if "".join("".join(pair).split()) not in unspaced)


def list_outlets(articles: Iterable[Row]) -> tuple[Outlet, ...]:
    """Each outlet once, with the link of its first article."""
    outlets: dict[str, Outlet] = {}
    for article in articles:
        name = article["source"] or "Unnamed source"
        outlets.setdefault(name.casefold(), Outlet(name, article["url"] or None))
    return tuple(outlets.values())
