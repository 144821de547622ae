"""The edits that each table reads. A day's fingerprint covers those and no others."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import TYPE_CHECKING

from tldr_assets.briefing.edits import Edit
from tldr_assets.digest import digest
from tldr_assets.project.remembering import once_per_build
from tldr_assets.stores.edits import EditLog

if TYPE_CHECKING:
    from tldr_assets.project.build import Build


@once_per_build
def _by_day(build: "Build") -> dict[date, list[Edit]]:
    by_day = defaultdict(list)
    for edit in EditLog(build.project.lake).in_force():
        by_day[edit.day].append(edit)
    return by_day


def edits_on(build: "Build", day: date) -> list[Edit]:
    return _by_day(build).get(day, [])


def splits_on(build: "Build", day: date) -> list[Edit]:
    return [edit for edit in edits_on(build, day) if edit.action == "split"]


def rulings_up_to(build: "Build", day: date) -> list[Edit]:
    """The pins and drops of the day and its look-back, which decide what a reader has been told."""
    days = (day - timedelta(back) for back in range(build.settings.look_back_days + 1))
    return [edit for at in days for edit in edits_on(build, at) if edit.action in {"pin", "drop"}]


def version_of(edits: Iterable[Edit]) -> str:
    return "".join(digest(*vars(edit).values()) for edit in edits)
