"""Kafka's brokers, and the topics that bring content. Nothing is read or sent."""

from contextlib import closing

from tldr_assets.project.folder import Project
from tldr_assets.project.health.check import Check


def _brokers(project: Project) -> str | None:
    if not (settings := project.settings.kafka).brokers:
        return None
    from tldr_assets.kafka.connection import Connection
    from tldr_assets.kafka.consumer import Consumer

    connection = Connection(settings.brokers, settings, project.home)
    with closing(Consumer(connection, settings.group_id, settings.start_at)) as consumer:
        for topic in settings.topics:
            consumer.partitions(topic)
    return connection.brokers


kafka = Check("kafka", _brokers)
