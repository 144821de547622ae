"""What an edition says of itself where it is sent: in an inbox, a chat or a feed. All results are plain text."""

import re
from collections.abc import Iterator
from dataclasses import is_dataclass, replace
from typing import Any

from tldr_assets.briefing.report.document import Entry, Report
from tldr_assets.delivery import wording

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HEADLINE_IN_A_SUBJECT = 80
# The most characters of a field, where a message must be short.
_LINE, _PASSAGE, _LINK = 300, 2000, 1000
_OUTLETS = 8


def one_line(text: str, most: int) -> str:
    line = " ".join(_CONTROLS.sub(" ", text).split())
    return line if len(line) <= most else f"{line[: most - 1].rsplit(' ', 1)[0] or line[: most - 1]}…"


def ranked(report: Report) -> list[Entry]:
    entries = (entry for section in report.sections for entry in (*section.entries, *section.headlines))
    return sorted(entries, key=lambda entry: entry.rank)


def subject(report: Report) -> str:
    """The top story and the counts. A warning comes first, where no inbox cuts it off."""
    entries, notice = ranked(report), wording.notice(report)
    if not entries:
        return f"{notice.title if notice else 'No stories'} ({wording.short_date(report.day)})"
    updates = sum(entry.status == "update" for entry in entries)
    new = len(entries) - updates
    counts = [f"{new:,} new"] * bool(new) + [wording.count(updates, "update")] * bool(updates)
    warning = "[Incomplete] " if notice and notice.warning else ""
    return f"{warning}{one_line(entries[0].headline, _HEADLINE_IN_A_SUBJECT)} ({', '.join(counts)})"


def left_out(report: Report) -> str:
    """For a report that `ever_shorter` has cut."""
    missing = report.funnel.for_you - len(ranked(report))
    if missing <= 0:
        return ""
    return f"{wording.count(missing, 'more story', 'more stories')} didn't fit here; the full edition has them all."


def ever_shorter(report: Report) -> Iterator[Report]:
    """The report with long fields clipped; then only its stories, ever fewer of the last, and in the end none."""
    report = _clipped(report)
    # With no input, "Nothing found" under each request would pass for a quiet day.
    if report.funnel.items or not report.problems:
        yield report
    entries = ranked(report)
    keep = len(entries)
    while True:
        yield _only(report, {entry.story_id for entry in entries[:keep]})
        if not keep:
            return
        keep = keep * 9 // 10


def _only(report: Report, kept: set[str]) -> Report:
    sections = (
        replace(
            section,
            entries=tuple(entry for entry in section.entries if entry.story_id in kept),
            headlines=tuple(entry for entry in section.headlines if entry.story_id in kept),
        )
        for section in report.sections
    )
    return replace(
        report,
        # A section that lost its stories must not say that it had none.
        sections=tuple(section for section in sections if section.entries or section.headlines),
        bottom_line=tuple(point for point in report.bottom_line if point.story_id in kept),
        near_misses=(),
        rising_topics=(),
    )


def _clipped(value: Any, name: str = "") -> Any:
    """A document, or its field of that name."""
    if isinstance(value, str) and name == "url":
        return value if len(value) <= _LINK else None
    if isinstance(value, str):
        return one_line(value, _PASSAGE if name in ("sentence", "sentences", "text", "notes") else _LINE)
    if isinstance(value, tuple):
        return tuple(_clipped(each, name) for each in value[: _OUTLETS if name == "outlets" else None])
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{field: _clipped(each, field) for field, each in vars(value).items()})
    return value
