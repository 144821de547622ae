"""Keeping the articles in an OpenSearch or Elasticsearch index, for other programs to query."""

import uuid
from collections.abc import Iterable, Iterator
from datetime import date
from typing import TYPE_CHECKING

import polars as pl

from tldr_assets.digest import digest
from tldr_assets.errors import SettingsError
from tldr_assets.project.fingerprints import EMPTY
from tldr_assets.project.folder import Project
from tldr_assets.tables.intake import CONTENT

if TYPE_CHECKING:
    from tldr_assets.stores.opensearch import AliasedIndex

DATE = {"type": "date"}
PROSE = {"type": "text", "analyzer": "english"}
# A longer keyword would have its whole document refused.
KEYWORD = {"type": "keyword", "ignore_above": 2048}
_COLUMNS = {
    **dict.fromkeys(("day", "published_at"), DATE),
    **dict.fromkeys(("title", "text"), PROSE),
    **dict.fromkeys(("content_id", "external_id", "url", "source", "source_topics", "reprint_of"), KEYWORD),
}


def open_index(project: Project, suffix: str = "") -> "AliasedIndex":
    """The articles' index, or with a suffix such as `-works`, one for other documents."""
    settings = project.settings.search
    if not settings.url:
        raise SettingsError("There is no search server: set `url` under `search` in tldr.yaml")
    from tldr_assets.stores.opensearch import AliasedIndex

    certificates = project.home / settings.certificates if settings.certificates else None
    return AliasedIndex(settings.url.get_secret_value(), settings.index + suffix, certificates)


def update_article_index(project: Project, *, rebuild: bool = False) -> int:
    """Make the index hold the stored articles and no others, and return how many had to be written.

    A few changed days are replaced in place. When most have changed, a new index takes over.
    """
    index, store = open_index(project), project.store(CONTENT.role)
    with project.lock("build"):
        stored = {str(day): mark for day, mark in store.fingerprints(CONTENT).items() if mark != EMPTY}
        notes = {"days": stored, "columns": digest(_COLUMNS)}
        before = index.notes() or {}
        indexed = before.get("days", {})
        current = {day for day, mark in stored.items() if mark and mark == indexed.get(day)}
        changed = sorted({*stored, *indexed} - current)
        batch = uuid.uuid4().hex

        def documents(days: Iterable[str]) -> Iterator[pl.DataFrame]:
            for day in days:
                articles = store.read(CONTENT, [date.fromisoformat(day)], list(_COLUMNS))
                yield articles.with_columns(_id=day + "/" + pl.col("content_id"), batch=pl.lit(batch))

        if rebuild or before.get("columns") != notes["columns"] or 2 * len(changed) > len(stored):
            return index.rebuild(_COLUMNS | {"batch": KEYWORD}, documents(stored), notes)
        if not changed:
            return 0
        outdated = {"bool": {"filter": {"terms": {"day": changed}}, "must_not": {"term": {"batch": batch}}}}
        return index.update(documents(day for day in changed if day in stored), notes, remove=outdated)
