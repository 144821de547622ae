"""Kafka topics as content.

How far each topic has been read is kept in the lake, beside what landed, so that the two are copied and restored
together. The group's offsets follow, for those who watch its lag.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from tldr_assets.digest import digest
from tldr_assets.errors import TldrError
from tldr_assets.settings.intake import IntakeSettings
from tldr_assets.settings.kafka import KafkaSettings
from tldr_assets.sources.articles import Article, as_articles
from tldr_assets.sources.dead_letters import DEAD_LETTERS, DeadLetter, keep
from tldr_assets.sources.health import Health, Status
from tldr_assets.sources.live import Polled
from tldr_assets.sources.readers.messages import place_of, read_message
from tldr_assets.sources.records import Refusal
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document

if TYPE_CHECKING:
    from tldr_assets.kafka.consumer import Consumer

_BATCH = 20_000


def poll_topics(
    settings: KafkaSettings, intake: IntakeSettings, files: Files, home: Path, zone: ZoneInfo, now: datetime
) -> Iterator[Polled]:
    """A batch at a time, up to what each topic held at the start. Each is acknowledged before the next is asked for."""
    columns = intake.columns.model_copy(update=settings.columns.model_dump(exclude_none=True))
    intake, today = intake.model_copy(update={"columns": columns}), now.astimezone(zone).date()
    topics = [_Topic(name, files, intake, zone, today) for name in dict.fromkeys(settings.topics)]
    waiting = list(topics)
    try:
        from tldr_assets.kafka.connection import Connection
        from tldr_assets.kafka.consumer import Consumer

        while waiting:
            with closing(
                Consumer(Connection(settings.brokers, settings, home), settings.group_id, "earliest")
            ) as reader:
                yield from waiting.pop(0).poll(reader, settings)
    except TldrError as error:  # the cluster as a whole, which isn't waited for twice
        for topic in waiting:
            topic.failure = str(error)
    yield Polled({}, [topic.health() for topic in topics], lambda: None)


class _Topic:
    def __init__(self, name: str, files: Files, intake: IntakeSettings, zone: ZoneInfo, today: date) -> None:
        self.name, self.origin = name, f"kafka:{name}"
        self.failure: str | None = None
        self._files, self._intake, self._zone, self._today = files, intake, zone, today
        self._document = f"state/kafka/{digest(name)}.json"
        self._state = read_document(files, self._document) or {}
        self._has_news, self._dead, self._expired = False, 0, 0

    def poll(self, consumer: "Consumer", settings: KafkaSettings) -> Iterator[Polled]:
        try:
            for deliveries in filter(None, self._read(consumer, settings)):
                yield Polled(deliveries, [], partial(self.save, consumer))
        except TldrError as error:
            self.failure = str(error)

    def _read(self, consumer: "Consumer", settings: KafkaSettings) -> Iterator[dict[str, Sequence[Article | Refusal]]]:
        extents = {at: consumer.extent(at) for at in consumer.partitions(self.name)}
        if not self._state:  # what is there already goes by its published date, so that it doesn't pose as news
            ends = {str(number): end for (_, number), (_, end) in extents.items()}
            self._state = {"backlog": ends, "next": dict(ends) if settings.start_at == "latest" else {}}
            write_document(self._files, self._document, self._state)
        starts = {}
        for at, (first, end) in extents.items():
            known = self._state["next"].get(str(at[1]), first)
            self._expired += max(first - known, 0)
            starts[at] = known if first <= known <= end else first
            if known > end:  # the topic was made anew
                self._state["backlog"][str(at[1])] = 0
        consumer.read_from(starts)

        def done() -> bool:
            return consumer.caught_up or all(consumer.offsets[at] >= end for at, (_, end) in extents.items())

        while not done():
            yield self._deliveries(consumer.take(_BATCH, settings.timeout_seconds, done, wary=True))
        if self._state["next"] != self._next(consumer):
            self.save(consumer)

    def save(self, consumer: "Consumer") -> None:
        self._state["next"] = self._next(consumer)
        write_document(self._files, self._document, self._state)
        consumer.commit()

    def health(self) -> Health:
        notes = [f"lost {self._expired:,} to Kafka's retention before they were read"] * bool(self._expired)
        notes += [f"had {self._dead:,} that can't be read, kept in {DEAD_LETTERS}"] * bool(self._dead)
        status: Status = "failed" if self.failure else "ok" if self._has_news else "empty"
        return Health(self.origin, self.name, status, self.failure or "; ".join(notes) or None)

    def _next(self, consumer: "Consumer") -> dict[str, int]:
        return {str(number): offset for (_, number), offset in consumer.offsets.items()}

    def _deliveries(self, messages: list[Any]) -> dict[str, Sequence[Article | Refusal]]:
        backlog, old, new = self._state["backlog"], list[Any](), list[Any]()
        for message in messages:
            (old if message.offset() < backlog.get(str(message.partition()), 0) else new).append(message)
        dead: list[DeadLetter] = []
        articles = [*self._articles(old, dead), *(replace(each, day=self._today) for each in self._articles(new, dead))]
        self._has_news |= any(article.day == self._today for article in articles)
        self._dead += len(dead)
        keep(self._files, DEAD_LETTERS, dead)
        deliveries: dict[str, Sequence[Article | Refusal]] = {self.origin: articles} if articles else {}
        if dead:  # under an origin of their own, since an origin's refusals replace its earlier ones
            origin = f"{self.origin}/{digest(dead[0].place)[:8]}"
            raw = ((letter.value or b"").decode(errors="replace") for letter in dead)
            deliveries[origin] = [Refusal(origin, d.place, d.cause, text) for d, text in zip(dead, raw, strict=True)]
        return deliveries

    def _articles(self, messages: list[Any], dead: list[DeadLetter]) -> Iterator[Article]:
        """Each message is read as a line of a file in the inbox would be."""
        by_place = {place_of(message): message for message in messages}
        records = list(map(read_message, messages))
        for entry in as_articles(self.origin, lambda: records, self._intake, self._zone, self._today):
            if isinstance(entry, Article):
                yield entry
            else:
                dead.append(DeadLetter(self.origin, entry.place, entry.cause, by_place[entry.place].value()))
