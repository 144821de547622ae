"""The report's own phrases, and what is worth printing, the same in every format. All results are plain text."""

from datetime import date
from typing import NamedTuple

from tldr_assets.briefing.report.document import Entry, Funnel, Point, Problem, Report, RisingTopic, Section, Written

# Spelled out because strftime would follow the locale.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_PROBLEMS_SHOWN = 5


class Notice(NamedTuple):
    title: str
    text: str
    lines: tuple[str, ...] = ()
    warning: bool = False


def short_date(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]}"


def long_date(day: date) -> str:
    return f"{_WEEKDAYS[day.weekday()]} {short_date(day)} {day.year}"


def period(report: Report) -> str:
    """The day or, for an edition, the days that it covers."""
    if not report.since:
        return long_date(report.day)
    return f"{long_date(report.since).removesuffix(f' {report.day.year}')} to {long_date(report.day)}"


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def funnel(numbers: Funnel) -> str:
    text = f"{count(numbers.items, 'item')}, {count(numbers.stories, 'story', 'stories')}, {numbers.for_you:,} for you"
    return f"{text}, {numbers.already_told:,} already told" if numbers.already_told else text


def notice(report: Report) -> Notice | None:
    """What the reader must know before trusting the report. A day is called quiet only if all its input was read."""
    numbers = report.funnel
    if report.problems:
        lines = [_problem(problem) for problem in report.problems[:_PROBLEMS_SHOWN]]
        if more := len(report.problems[_PROBLEMS_SHOWN:]):
            lines.append(f"And {count(more, 'more file or source', 'more files or sources')}.")
        if all(problem.kind == "stale" for problem in report.problems):
            title = "Some sources have gone silent" if report.problems[1:] else "A source has gone silent"
        elif numbers.items or report.healthy_sources:
            title = "Some input could not be read"
        else:
            return Notice("No input could be read", "There may have been news for you.", tuple(lines), True)
        return Notice(title, "This report may be missing news.", tuple(lines), True)
    if not numbers.items and report.healthy_sources:
        return Notice("A quiet day", f"We checked {count(report.healthy_sources, 'source')} and found no new items.")
    if not numbers.items:
        return Notice("No items arrived", "There was nothing to read, so there may have been news for you.", (), True)
    if not numbers.for_you and not any(section.dropped for section in report.sections):
        found = "nothing new for you" if numbers.already_told else "nothing that you asked for"
        return Notice("A quiet day", f"We read {count(numbers.items, 'item')} and found {found}.")
    return None


def _problem(problem: Problem) -> str:
    if problem.kind == "stale":
        return f"{problem.origin} {problem.detail}."
    if problem.kind == "failed":
        since = f"Last read on {short_date(problem.last_success)}" if problem.last_success else "Never read so far"
        return f"{problem.origin} {problem.detail.rstrip('.')}. {since}."
    if not problem.refused_items:
        return f"{problem.origin}: {problem.detail}"
    example = problem.detail if problem.refused_items == 1 else f"the first at {problem.detail}"
    return f"{problem.origin}: {count(problem.refused_items, 'item')} refused ({example})"


def bottom_line(report: Report) -> tuple[Point, ...]:
    """The points, unless they would only be read twice in a row: a lone story, or untitled items that come first."""
    points = report.bottom_line
    first = [entry for section in sections(report) for entry in section.entries][: len(points)]
    bare = {entry.story_id for entry in first if not (entry.written or (heading(entry) and quotation(entry)))}
    return points if len(points) > 1 and bare != {point.story_id for point in points} else ()


def sections(report: Report) -> list[Section]:
    """In the reader's order, but with the empty ones last, so that the news comes first."""
    return sorted(report.sections, key=lambda section: not (section.entries or section.headlines))


def marks(entry: Entry) -> str:
    return ", ".join(["PINNED"] * entry.pinned + [entry.status.upper()] + ["LATE"] * bool(entry.late_from))


def heading(entry: Entry) -> str:
    """Nothing for an untitled item with a quotation, since its headline is only its text again."""
    return entry.headline if entry.titled or not entry.sentences else ""


def quotation(entry: Entry) -> str:
    """Omissions are marked, or one speaker's words could read as another's."""
    said = heading(entry).rstrip(".").casefold()
    return " ".join(
        f"[…] {sentence}" if at in entry.gaps else sentence
        for at, sentence in enumerate(entry.sentences)
        if sentence.rstrip(".").casefold() != said
    ).removeprefix("[…] ")


def written_label(written: Written) -> str:
    return f"Written by the model {written.model}, not quoted."


def edit_notes(entry: Entry) -> list[tuple[str, str]]:
    """What analysts added, each with its label."""
    split = [("Split", "An analyst set this apart from another story.")] if entry.split else []
    return [("Analyst's note", note) for note in entry.notes] + split


def date_note(entry: Entry) -> str:
    late = f"Arrived late: published on {long_date(entry.late_from)}." if entry.late_from else ""
    return entry.date_note or late


def before_the_timeline(entry: Entry) -> str:
    """For an update whose last entry is older than the look-back."""
    return "Told in an older report." if entry.status == "update" and not entry.timeline else ""


def footer(report: Report) -> str:
    if any(entry.written for section in report.sections for entry in section.entries):
        return "Each entry quotes the first outlet named, or is marked as a model's summary of it."
    return "Each entry quotes the first outlet named." if report.funnel.for_you else ""


def request_text(section: Section) -> str:
    return section.text if section.text.rstrip(".").casefold() != section.request.casefold() else ""


def section_note(section: Section) -> str:
    """Accounts for the relevant stories that the section doesn't show."""
    shown = section.entries or section.headlines
    notes = []
    if section.told_under:
        notes.append(f"{'More' if shown else 'Covered'} under {', '.join(section.told_under)}.")
    elif not shown and not section.dropped:
        notes.append("Nothing new." if section.already_told else "Nothing found.")
    if section.already_told:
        notes.append(f"{count(section.already_told, 'story', 'stories')} left out as already told.")
    if section.dropped:
        notes.append(f"{count(section.dropped, 'story', 'stories')} dropped by an analyst.")
    return " ".join(notes)


def rise(topic: RisingTopic) -> str:
    usual = f"about {round(topic.expected):,}" if topic.expected >= 1 else "one at most"
    return f"{count(topic.articles, 'article')} from {count(topic.sources, 'outlet')}, where {usual} would be usual"
