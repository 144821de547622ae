"""A report as Markdown."""

import re
from collections.abc import Iterator

from tldr_assets.briefing.report.document import Entry, Outlet, Report, Section
from tldr_assets.delivery import wording
from tldr_assets.delivery.links import earlier_link, web_link

# Marks with a meaning anywhere, then those that have one only at the start of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~$]|&(?=#?\w+;)|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def render_markdown(report: Report) -> str:
    return "\n\n".join(block for block in _blocks(report) if block) + "\n"


def _text(text: str) -> str:
    """Text on one line, and never markup."""
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def _blocks(report: Report) -> Iterator[str]:
    yield f"# Daily report for {_text(report.reader)}"
    yield f"{wording.period(report)} ({_text(report.zone)}) · {wording.funnel(report.funnel)}"
    if notice := wording.notice(report):
        lines = "".join(f"\n> - {_text(line)}" for line in notice.lines)
        yield f"> **{'Warning: ' if notice.warning else ''}{notice.title}.** {notice.text}{lines}"
    if points := wording.bottom_line(report):
        yield "## Bottom line"
        yield "\n".join(
            f"{number}. **{_text(point.request)}:** {_text(point.sentence)}" for number, point in enumerate(points, 1)
        )
    for section in wording.sections(report):
        yield from _section(section, report.reader)
    if report.rising_topics:
        yield "## Rising topics"
        yield "\n".join(f"- **{_text(topic.topic)}:** {wording.rise(topic)}" for topic in report.rising_topics)
    if report.near_misses:
        yield "## Near misses"
        yield "\n".join(
            f"- {_text(miss.headline)} ({_outlet(miss.outlet)}; close to {_text(miss.request)})"
            for miss in report.near_misses
        )


def _section(section: Section, reader: str) -> Iterator[str]:
    yield f"## {_text(section.request)}"
    for entry in section.entries:
        status = f"{'PINNED, ' if entry.pinned else ''}{entry.status.upper()}"
        yield f"### {status}: {_text(heading)}" if (heading := wording.heading(entry)) else f"**{status}**"
        if entry.written:
            yield f"{_text(entry.written.text)} *{_text(wording.written_label(entry.written))}*"
        elif quotation := wording.quotation(entry):
            yield f"> {_text(quotation)}"
        why = [f"Why you: {_text(entry.why)}"] if entry.why else []
        yield "\n".join(f"- {line}" for line in (*why, *_evidence(entry, reader)))
    if section.entries and section.headlines:
        yield "### Further headlines"
    yield "\n".join(
        f"- **{entry.status.upper()}** {_text(entry.headline)} ({'; '.join(_evidence(entry, reader))})"
        for entry in section.headlines
    )
    yield _text(wording.section_note(section))


def _evidence(entry: Entry, reader: str) -> Iterator[str]:
    yield f"{'Sources' if entry.outlets[1:] else 'Source'}: {', '.join(map(_outlet, entry.outlets))}"
    for label, note in wording.edit_notes(entry):
        yield f"**{label}:** {_text(note)}"
    for earlier in entry.timeline:
        label = f"{wording.short_date(earlier.day)}: {_text(earlier.headline)}"
        yield f"Earlier: [{label}]({earlier_link(reader, earlier)})"
    if older := wording.before_the_timeline(entry):
        yield f"Earlier: {older}"
    if date_note := wording.date_note(entry):
        yield f"Date: {_text(date_note)}"


def _outlet(outlet: Outlet) -> str:
    link = web_link(outlet.url)
    return f"[{_text(outlet.name)}]({link})" if link else _text(outlet.name)
