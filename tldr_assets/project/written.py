"""Which days get written summaries. Those on which the model failed stay stale, so that a later run asks again."""

import uuid
from collections.abc import Collection
from datetime import date, timedelta
from typing import TYPE_CHECKING

from tldr_assets.digest import digest
from tldr_assets.sources.models import folder_version
from tldr_assets.stores.formats import read_document, write_document
from tldr_assets.tables.written import WRITTEN_SUMMARIES

if TYPE_CHECKING:
    from tldr_assets.project.build import Build

_START = "state/writing.json"
_OWED = "models/writing-failed"
# A model that stays down must not make every run rebuild the whole history.
_TRIED_AGAIN_FOR = timedelta(days=7)


def record_start(build: "Build") -> date | None:
    """The first day to write for. Unless `since` says otherwise, a new or changed model starts at the latest built day.

    Every stored day is rebuilt after such a change, and an endpoint may charge for each of their entries.
    """
    settings, lake = build.settings.writing, build.project.lake
    if not settings.model or settings.since:
        lake.delete(_START)
        return settings.since
    version = folder_version(settings.model, build.project.home)
    writer = digest(settings.endpoint, settings.model, version, settings.max_characters)
    if (start := read_document(lake, _START)) and start["writer"] == writer:
        return date.fromisoformat(start["day"])
    if latest := max(build.days_with_input(WRITTEN_SUMMARIES) or build.landed, default=None):
        write_document(lake, _START, {"writer": writer, "day": latest.isoformat()})
    return latest


def writing_state(build: "Build", day: date) -> str:
    """What a day's written summaries depend on besides their inputs and settings."""
    if not (model := build.settings.writing.model):
        return ""
    recent = max(build.landed, default=day) - day <= _TRIED_AGAIN_FOR
    owed = recent and build.project.lake.read(f"{_OWED}/{day}") is not None
    return digest(folder_version(model, build.project.home), uuid.uuid4() if owed else "")


def note_failures(build: "Build", days: Collection[date], failed: Collection[date]) -> None:
    for day in days:
        if day in failed:
            build.project.lake.write(f"{_OWED}/{day}", b"")
        else:
            build.project.lake.delete(f"{_OWED}/{day}")


def writing_failures(build: "Build", days: Collection[date]) -> list[str]:
    """Why summaries are missing on those days."""
    if not build.settings.writing.model:
        return []
    return sorted(set(build.read(WRITTEN_SUMMARIES, list(days)).filter(outcome="failed")["cause"]))
