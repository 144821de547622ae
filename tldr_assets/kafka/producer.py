"""Sending messages, and knowing that they arrived."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

from tldr_assets.errors import StoreError
from tldr_assets.kafka.connection import Connection, library


class Producer:
    """A retry after a broker's restart neither repeats nor reorders messages."""

    def __init__(self, connection: Connection, topic: str) -> None:
        self._connection, self._topic = connection, topic
        self._failures: list[Any] = []
        self._client = connection.open(
            library.Producer,
            {
                "enable.idempotence": True,
                "partitioner": "murmur2_random",  # as Java's clients place keys
                "delivery.timeout.ms": max(int(connection.patience * 1000), 100),
                "delivery.report.only.error": True,
                "on_delivery": lambda error, message: self._failures.append(error) if error else None,
            },
        )

    def send(self, values: Iterable[str | bytes | None], keys: Iterable[str | None] | None = None) -> None:
        """Returns once every in-sync replica has every message."""
        produce, topic = self._client.produce, self._topic
        self._failures.clear()
        try:
            for value, key in zip(values, keys or repeat(None), strict=False):
                try:
                    produce(topic, value, key)
                except BufferError:
                    self._flush()
                    produce(topic, value, key)
        except library.KafkaException as error:
            self._failures.append(error.args[0])
        self._flush()

    def close(self) -> None:
        self._client.close()

    def _flush(self) -> None:
        while self._client.flush(1):  # in short waits, so that Ctrl-C is heard; the delivery timeout ends it
            pass
        if self._failures:
            raise StoreError(
                f"Kafka at {self._connection.brokers} did not take a message for {self._topic}: "
                f"{self._failures[0].str()}"
            )
