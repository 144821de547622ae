"""What an edition says of itself where it is sent: in an inbox, a chat or a feed. All results are plain text."""

from collections.abc import Iterator
from dataclasses import replace

from tldr_assets.briefing.report.document import Entry, Report
from tldr_assets.delivery import wording

_HEADLINE_IN_A_SUBJECT = 80
# The most characters of a field, where a message must be short.
_LINE, _PASSAGE, _LINK = 300, 1200, 1000
_OUTLETS = 6


def one_line(text: str, most: int) -> str:
    line = " ".join("".join(each if each.isprintable() or each in "\u200c\u200d" else " " for each in text).split())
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
    """The report with long fields clipped, then with ever fewer of its last stories, and in the end with none."""
    keep = len(ranked(report))
    yield _first(report, keep, empty_sections=True)
    while True:
        yield _first(report, keep, empty_sections=False)
        if not keep:
            return
        keep = keep * 9 // 10


def _first(report: Report, keep: int, *, empty_sections: bool) -> Report:
    kept = {entry.story_id for entry in ranked(report)[:keep]}
    sections = []
    for section in report.sections:
        entries, headlines = (
            tuple(_clipped(entry) for entry in each if entry.story_id in kept)
            for each in (section.entries, section.headlines)
        )
        # A section that lost its stories must not say that it had none.
        if entries or headlines or (empty_sections and not (section.entries or section.headlines)):
            sections.append(replace(section, entries=entries, headlines=headlines))
    points = (replace(point, sentence=one_line(point.sentence, _PASSAGE)) for point in report.bottom_line)
    return replace(
        report,
        sections=tuple(sections),
        bottom_line=tuple(point for point in points if point.story_id in kept),
        problems=tuple(
            replace(each, origin=one_line(each.origin, _LINE), detail=one_line(each.detail, _LINE))
            for each in report.problems
        ),
        near_misses=tuple(replace(miss, headline=one_line(miss.headline, _LINE)) for miss in report.near_misses)
        if empty_sections
        else (),
        rising_topics=report.rising_topics if empty_sections else (),
    )


def _clipped(entry: Entry) -> Entry:
    return replace(
        entry,
        headline=one_line(entry.headline, _LINE),
        sentences=tuple(one_line(sentence, _PASSAGE) for sentence in entry.sentences),
        outlets=tuple(
            replace(each, name=one_line(each.name, _LINE), url=each.url if len(each.url or "") <= _LINK else None)
            for each in entry.outlets[:_OUTLETS]
        ),
        timeline=tuple(replace(each, headline=one_line(each.headline, _LINE)) for each in entry.timeline),
    )
