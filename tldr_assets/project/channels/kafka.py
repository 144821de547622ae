"""Editions as Kafka messages: a JSON object for each entry."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict

import orjson

from tldr_assets.briefing.report.edition import Edition
from tldr_assets.project.channels.channel import Channel, Send
from tldr_assets.project.folder import Project
from tldr_assets.settings.readers import Reader


@contextmanager
def _open(project: Project) -> Iterator[Send]:
    from tldr_assets.kafka.connection import Connection
    from tldr_assets.kafka.producer import Producer

    settings = project.settings.kafka
    connection = Connection(settings.brokers, settings, project.home)
    with closing(Producer(connection, settings.entries_topic or "")) as producer:

        def send(reader: Reader, edition: Edition) -> None:
            messages = list(_messages(edition))
            producer.send(messages, [reader.name] * len(messages))  # one key keeps a reader's entries in order

        yield send


def _messages(edition: Edition) -> Iterator[bytes]:
    """`id` is the same if an edition has to be sent again."""
    about = {"reader": edition.report.reader, "edition": edition.number, "day": edition.day}
    for section in edition.report.sections:
        for entry in (*section.entries, *section.headlines):
            own = {"id": f"{edition.uid}-{entry.story_id}", **about, "request": section.request}
            yield orjson.dumps(own | {"summary": " ".join(entry.sentences)} | asdict(entry))


kafka = Channel("kafka", lambda settings, reader: bool(settings.kafka.entries_topic), _open)
