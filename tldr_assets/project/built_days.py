"""The stored days, as editions read them. Each is read once, however many readers there are."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property

import polars as pl

from tldr_assets.briefing.report.document import Report
from tldr_assets.briefing.report.stories import Row
from tldr_assets.project.finding import read_day
from tldr_assets.project.fingerprints import EMPTY
from tldr_assets.project.folder import Project
from tldr_assets.tables.intake import CONTENT, RAW_CONTENT
from tldr_assets.tables.matching import MATCHES
from tldr_assets.tables.report import REPORT
from tldr_assets.tables.stories import STORIES, STORY_LINKS
from tldr_assets.tables.table import Table


class StoredDays:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._frames: dict[tuple[str, date], pl.DataFrame] = {}
        self._articles: dict[date, pl.DataFrame] = {}

    @cached_property
    def versions(self) -> dict[date, str]:
        """The days that have reports, in order, with their fingerprints."""
        stored = self._project.fingerprints(REPORT)
        return {day: version for day, version in sorted(stored.items()) if version != EMPTY}

    @cached_property
    def unbuilt(self) -> list[date]:
        """The days that have items, but no reports."""
        return sorted(self._project.landing.days().keys() - self.versions.keys())

    def report(self, day: date, reader: str) -> Report | None:
        documents = self._read(REPORT, day, "reader", "document").filter(reader=reader)["document"]
        return Report.from_json(documents[0]) if documents.len() else None

    def articles(self, day: date) -> pl.DataFrame:
        if day not in self._articles:
            versions = read_day(self._project, RAW_CONTENT, day, "content_id", "first_seen_at")
            stories = read_day(self._project, STORIES, day, "content_id", "story_id")
            self._articles[day] = stories.join(versions.group_by("content_id").min(), on="content_id")
        return self._articles[day]

    def followers(self, day: date, story_id: str) -> list[tuple[date, str]]:
        last = day + timedelta(self._project.settings.look_back_days)
        links = (self._read(STORY_LINKS, later) for later in self.versions if day < later <= last)
        return [row for each in links for row in each.filter(earlier_story_id=story_id)["day", "story_id"].rows()]

    def relevant(self, day: date, reader: str) -> dict[str, str]:
        matches = self._read(MATCHES, day, "reader", "content_id", "relevant", "margin", "why")
        best = matches.filter("relevant", reader=reader).sort(-pl.col("margin"), "content_id", "why")
        best = best.unique("content_id", keep="first", maintain_order=True)
        return dict(best.select("content_id", pl.col("why").fill_null("")).rows())

    def content(self, day: date, content_ids: Sequence[str]) -> list[Row]:
        rows = self._read(CONTENT, day, "day", "content_id", "title", "text", "source", "url", "date_note")
        wanted = pl.DataFrame({"content_id": content_ids}, schema={"content_id": pl.String})
        return wanted.join(rows, on="content_id", maintain_order="left").to_dicts()

    def _read(self, table: Table, day: date, *columns: str) -> pl.DataFrame:
        if (table.name, day) not in self._frames:
            self._frames[table.name, day] = read_day(self._project, table, day, *columns)
        return self._frames[table.name, day]
