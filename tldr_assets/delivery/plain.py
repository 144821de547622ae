"""A report as plain text, for the part of an email that has no markup."""

from collections.abc import Iterator

from tldr_assets.briefing.report.document import Entry, Outlet, Report
from tldr_assets.delivery import wording
from tldr_assets.delivery.links import web_link
from tldr_assets.delivery.message import left_out


def render_plain(report: Report) -> str:
    blocks = ("\n".join(" ".join(line.split()) for line in block if line) for block in _blocks(report))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _blocks(report: Report) -> Iterator[list[str]]:
    yield [f"Daily report for {report.reader}", wording.period(report), wording.funnel(report.funnel)]
    if notice := wording.notice(report):
        title = f"{'WARNING: ' if notice.warning else ''}{notice.title}. {notice.text}"
        yield [title, *(f"- {line}" for line in notice.lines)]
    if points := wording.bottom_line(report):
        yield [*_heading("Bottom line"), *(f"{at}. {point.sentence}" for at, point in enumerate(points, 1))]
    for section in wording.sections(report):
        yield _heading(section.request)
        for entry in section.entries:
            quotation = wording.quotation(entry)
            summary = [entry.written.text, wording.written_label(entry.written)] if entry.written else [quotation]
            why = f"Why you: {entry.why}" if entry.why else ""
            yield [f"{wording.marks(entry)}: {wording.heading(entry)}", *summary, why, *_evidence(entry)]
        for entry in section.headlines:
            yield [f"{wording.marks(entry)}: {entry.headline}", *_evidence(entry)]
        yield [wording.section_note(section)]
    yield [left_out(report)]
    if report.rising_topics:
        yield [*_heading("Rising topics"), *(f"- {each.topic}: {wording.rise(each)}" for each in report.rising_topics)]
    if report.near_misses:
        yield [
            *_heading("Near misses"),
            *(f"- {miss.headline} ({_outlet(miss.outlet)})" for miss in report.near_misses),
        ]
    yield [f"End of the report. {wording.footer(report)}"]


def _heading(text: str) -> list[str]:
    return [text, "=" * min(len(text), 60)]


def _evidence(entry: Entry) -> Iterator[str]:
    yield from (f"{label}: {note}" for label, note in wording.edit_notes(entry))
    for earlier in entry.timeline:
        yield f"Earlier, {wording.short_date(earlier.day)}: {earlier.headline} {web_link(earlier.url) or ''}"
    yield wording.before_the_timeline(entry)
    yield wording.date_note(entry)
    yield from (f"Source: {_outlet(outlet)}" for outlet in entry.outlets)


def _outlet(outlet: Outlet) -> str:
    return f"{outlet.name} <{link}>" if (link := web_link(outlet.url)) else outlet.name
