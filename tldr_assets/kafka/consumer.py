"""Reading topics in batches. Offsets move only when the caller says that a batch is safe."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tldr_assets.errors import StoreError
from tldr_assets.kafka.connection import Connection, library

Partition = tuple[str, int]
Offsets = dict[Partition, int]  # of each partition's next message

_ERRORS = library.KafkaError
_HOPELESS = (
    _ERRORS.TOPIC_AUTHORIZATION_FAILED,
    _ERRORS.GROUP_AUTHORIZATION_FAILED,
    _ERRORS.UNKNOWN_TOPIC_OR_PART,
    _ERRORS.FENCED_INSTANCE_ID,
    _ERRORS._FATAL,
)
_POLL_SECONDS = 0.05
_PER_POLL = 10_000
_BATCH_BYTES = 64_000_000


class Consumer:
    """It never gives a message twice, whatever the group or the brokers go through."""

    def __init__(self, connection: Connection, group: str, start_at: str, member: str | None = None) -> None:
        """A restart under the same `member` name takes its partitions back at once."""
        self._connection = connection
        self.offsets: Offsets = {}
        self._committed: Offsets = {}
        self._behind: set[Partition] | None = None  # unknown until partitions are assigned
        self._client = connection.open(
            library.Consumer,
            {
                "group.id": group,
                "enable.auto.commit": False,
                "enable.auto.offset.store": False,
                "enable.partition.eof": True,
                "auto.offset.reset": start_at,
                "session.timeout.ms": 10_000,
                "max.poll.interval.ms": 3_600_000,  # a user's code may take long over a batch
                "fetch.wait.max.ms": 100,
                "fetch.queue.backoff.ms": 20,
                **({"group.instance.id": member} if member else {}),
            },
        )

    @property
    def caught_up(self) -> bool:
        return self._behind == set()

    @property
    def uncommitted(self) -> Offsets:
        return {at: offset for at, offset in self.offsets.items() if self._committed.get(at) != offset}

    def partitions(self, topic: str) -> list[Partition]:
        try:
            found = self._client.list_topics(topic, timeout=self._connection.patience).topics[topic]
        except library.KafkaException:
            raise self._connection.failure("can't be reached") from None
        if found.error:
            raise StoreError(f"Kafka at {self._connection.brokers} can't give the topic {topic}: {found.error.str()}")
        return [(topic, number) for number in sorted(found.partitions)]

    def extent(self, partition: Partition) -> tuple[int, int]:
        """The offsets of its first message and of the next one to come."""
        try:
            first, end = self._client.get_watermark_offsets(
                library.TopicPartition(*partition), timeout=self._connection.patience
            )
        except (library.KafkaException, TypeError):  # it gives None when out of time
            raise self._connection.failure(f"doesn't answer for {partition[0]}") from None
        return first, end

    def join(self, topics: Sequence[str], done: Mapping[Partition, int]) -> None:
        """Share the topics with the group. What comes before `done` has been dealt with, though not committed."""

        def assigned(client: Any, partitions: list[Any]) -> None:
            self._behind = {(each.topic, each.partition) for each in partitions}

        def revoked(client: Any, partitions: list[Any]) -> None:
            self._behind = None

        for topic in topics:
            self.partitions(topic)
        self.offsets = dict(done)
        self._client.subscribe(list(topics), on_assign=assigned, on_revoke=revoked)

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        """Read these partitions alone, whatever the group has committed."""
        self.offsets, self._behind = dict(offsets), set(offsets)
        self._client.assign(_listed(offsets))

    def take(self, size: int, seconds: float, enough: Callable[[], bool], *, wary: bool = False) -> list[Any]:
        """Up to `size` messages: those that come within the time, or before `enough()` holds.

        A wary caller expects to catch up, so for it a long silence is a failure.
        """
        batch: list[Any] = []
        started = heard = time.monotonic()
        weight = 0
        while len(batch) < size and weight < _BATCH_BYTES:
            try:
                polled = self._client.consume(min(size - len(batch), _PER_POLL), _POLL_SECONDS)
            except library.KafkaException as error:
                raise StoreError(f"Kafka at {self._connection.brokers}: {error.args[0].str()}") from None
            fresh = self._sift(polled)
            batch += fresh
            weight += sum(map(len, fresh))
            now = time.monotonic()
            heard = now if polled else heard
            if enough() or (now - started > seconds and (batch or not wary)):
                break
            if wary and now - heard > self._connection.patience:
                raise self._connection.failure("stopped answering")
        return batch

    def commit(self) -> bool:
        """Whether the group now knows of all that was taken. If not, the next commit covers it."""
        if offsets := self.uncommitted:
            try:
                results = self._client.commit(offsets=_listed(offsets), asynchronous=False)
            except library.KafkaException:
                return False
            self._committed |= {(each.topic, each.partition): each.offset for each in results if not each.error}
        return not self.uncommitted

    def close(self) -> None:
        self._client.close()

    def _sift(self, polled: list[Any]) -> list[Any]:
        """After a rebalance the client starts again from the last commit, which may be behind what was taken."""
        fresh, offsets, behind = [], self.offsets, self._behind if self._behind is not None else set()
        last, next_offset = None, 0
        for message in polled:
            at = message.topic(), message.partition()
            if error := message.error():
                self._hear(error, at, message.offset())
                last = None
                continue
            if at != last:
                last, next_offset = at, offsets.get(at, 0)
                behind.add(at)
            if (offset := message.offset()) >= next_offset:
                offsets[at] = next_offset = offset + 1
                fresh.append(message)
        return fresh

    def _hear(self, error: Any, at: Partition, offset: int) -> None:
        if error.code() in _HOPELESS:
            raise StoreError(f"Kafka at {self._connection.brokers}: {error.str()}")
        if error.code() != _ERRORS._PARTITION_EOF or at not in (self._behind or ()):
            return
        if offset < self.offsets.get(at, 0):  # it ends before what was read from it, so the topic was made anew
            self.offsets[at] = 0
            self._client.seek(library.TopicPartition(*at, library.OFFSET_BEGINNING))
        elif self._behind:
            self.offsets[at] = offset  # so that a start at `latest` is committed too
            self._behind.discard(at)


def _listed(offsets: Mapping[Partition, int]) -> list[Any]:
    return [library.TopicPartition(*at, offset) for at, offset in offsets.items()]
