"""Read, transform, write. A batch's offsets are committed only after it has been written."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from tldr_assets.digest import digest
from tldr_assets.errors import SettingsError
from tldr_assets.settings.endpoints import (
    Destination,
    FileDestination,
    FileSource,
    KafkaDestination,
    KafkaSource,
    Source,
)
from tldr_assets.settings.workflows import as_table_name
from tldr_assets.sources.dead_letters import keep
from tldr_assets.stores.files import LocalFiles
from tldr_assets.workflows.file_input import Batch, list_files, read_together
from tldr_assets.workflows.file_output import replace_file
from tldr_assets.workflows.frames import apply
from tldr_assets.workflows.messages import to_frame, to_keys, to_values
from tldr_assets.workflows.parts import Parts

if TYPE_CHECKING:
    from tldr_assets.workflows.workflow import Workflow


class Outcome(NamedTuple):
    read: int
    written: int
    refused: int
    dead_letters: Path  # where those that were refused are


class _Tally:
    def __init__(self, workflow: "Workflow", source: Source) -> None:
        place = source.dead_letter_path or f"dead_letters/{as_table_name(workflow.name)}"
        self.outcome = Outcome(0, 0, 0, workflow.home / Path(place).expanduser())

    def record(self, rows_read: int, result: Batch) -> pl.DataFrame:
        read, written, refused, folder = self.outcome
        keep(LocalFiles(folder), ".", result.dead)
        self.outcome = Outcome(read + rows_read, written + result.frame.height, refused + len(result.dead), folder)
        return result.frame


def run(workflow: "Workflow", source: Source, destination: Destination, stopping: Event, *, once: bool) -> Outcome:
    tally = _Tally(workflow, source)
    if isinstance(source, KafkaSource):
        _follow(workflow, source, destination, tally, stopping, once)
    else:
        _convert(workflow, source, destination, tally)
    return tally.outcome


def _convert(workflow: "Workflow", source: FileSource, destination: Destination, tally: _Tally) -> None:
    files = list_files(source, workflow.home)

    def frames() -> Iterator[pl.DataFrame]:
        if source.type == "fs":
            frame, dead = read_together(files, source)
            yield tally.record(frame.height, Batch(apply(workflow, frame) if frame.width else frame, dead))
        else:
            from tldr_assets.workflows.out_of_core import transformed

            yield from (tally.record(*each) for each in transformed(workflow, files, source))

    if isinstance(destination, KafkaDestination):
        with _sender(destination, workflow.home) as send:
            for frame in frames():
                send(frame)
        return
    target = _output_path(destination, workflow.home)
    if any(file.path.resolve() == target.resolve() for file in files):
        raise SettingsError(f"{target} is among the input, so writing it would lose that; choose another output_path")
    replace_file(target, frames(), destination)


def _follow(
    workflow: "Workflow", source: KafkaSource, destination: Destination, tally: _Tally, stopping: Event, once: bool
) -> None:
    from tldr_assets.kafka.connection import Connection
    from tldr_assets.kafka.consumer import Consumer

    connection = Connection(source.kafka_brokers, source, workflow.home)
    with ExitStack() as stack:
        parts, member, done = None, None, {}
        if isinstance(destination, FileDestination):
            parts = Parts(_output_path(destination, workflow.home), destination, source.group_id)
            done = stack.enter_context(parts.opened())
            member = digest(socket.gethostname(), parts.folder.resolve())  # the folder's lock makes it unique
        else:
            send = stack.enter_context(_sender(destination, workflow.home))
        consumer = stack.enter_context(closing(Consumer(connection, source.group_id, source.start_at, member)))
        consumer.join([topic.strip() for topic in source.consumer_kafka_topics], done)

        def finished() -> bool:
            return stopping.is_set() or (once and consumer.caught_up)

        def enough() -> bool:
            # A topic gets each message without delay. A folder waits, so as not to get a file for each.
            return finished() or (not parts and consumer.caught_up)

        while not finished():
            if messages := consumer.take(source.batch_size, source.time_window, enough, wary=once):
                frame, dead = to_frame(messages, source.input_format)
                frame = tally.record(frame.height, Batch(apply(workflow, frame) if frame.height else frame, dead))
                if not parts:
                    send(frame)
                elif frame.height:
                    parts.add(frame, consumer.uncommitted)
            if consumer.uncommitted and consumer.commit() and parts:
                parts.committed()

        deadline = time.monotonic() + source.timeout_seconds
        while consumer.uncommitted and not stopping.is_set() and not parts and not consumer.commit():
            if time.monotonic() > deadline:
                raise connection.failure("did not record the last batch, which will be sent again")
            time.sleep(1)


@contextmanager
def _sender(destination: KafkaDestination, home: Path) -> Iterator[Callable[[pl.DataFrame], None]]:
    from tldr_assets.kafka.connection import Connection
    from tldr_assets.kafka.producer import Producer

    def send(frame: pl.DataFrame) -> None:
        for rows in frame.iter_slices(destination.batch_size):
            producer.send(to_values(rows, destination), to_keys(rows, destination))

    connection = Connection(destination.kafka_brokers, destination, home)
    with closing(Producer(connection, destination.publisher_kafka_topic.strip())) as producer:
        yield send


def _output_path(destination: FileDestination, home: Path) -> Path:
    return (home / Path(destination.output_path).expanduser()).absolute()
