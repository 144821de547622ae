"""Editions as files in the lake: a page for each, and a feed for each reader."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tldr_assets.briefing.report.document import Entry, Report
from tldr_assets.briefing.report.edition import Edition
from tldr_assets.delivery.links import earlier_link, file_stem
from tldr_assets.delivery.render import render_files
from tldr_assets.project.channels.channel import Channel, Send
from tldr_assets.project.editions import atom_feed, sent_editions
from tldr_assets.project.folder import Project
from tldr_assets.settings.readers import Reader


@contextmanager
def _open_pages(project: Project) -> Iterator[Send]:
    def send(reader: Reader, edition: Edition) -> None:
        issues = sent_editions(project, reader.name)
        earlier = sum(issue.day == edition.day and issue.number < edition.number for issue in issues)
        for name, data in render_files(_linked_to_reports(edition.report)).items():
            stem, _, ending = name.rpartition(".")
            again = f"+{earlier}" if earlier else ""
            project.lake.write(f"editions/{edition.day}/{stem}{again}.{ending}", data, durable=True)

    yield send


@contextmanager
def _open_feeds(project: Project) -> Iterator[Send]:
    def send(reader: Reader, edition: Edition) -> None:
        feed = atom_feed(project, reader.name)
        project.lake.write(f"editions/feeds/{file_stem(reader.name)}.atom", feed, durable=True)

    yield send


def _linked_to_reports(report: Report) -> Report:
    """Earlier entries are in another folder than this one."""

    def linked(entry: Entry) -> Entry:
        paths = (earlier_link(report.reader, each) for each in entry.timeline)
        links = (path.replace("../", "../../reports/", 1) for path in paths)
        return replace(entry, timeline=tuple(replace(each, page=next(links)) for each in entry.timeline))

    sections = (
        replace(each, entries=tuple(map(linked, each.entries)), headlines=tuple(map(linked, each.headlines)))
        for each in report.sections
    )
    return replace(report, sections=tuple(sections))


file = Channel("file", lambda settings, reader: settings.delivery.file, _open_pages)
atom = Channel("atom", lambda settings, reader: settings.delivery.atom, _open_feeds)
