"""Kafka as a source of content and a destination for report entries."""

from tldr_assets.settings.section import Section


class KafkaSettings(Section):
    pass
