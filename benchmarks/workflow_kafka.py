"""Topic to topic: a pass-through workflow against a bare confluent-kafka loop, on one real broker.

The loop is the quickest way to copy: it decodes nothing, commits nothing, and waits for the broker only at the end.
Both times include connecting and joining a group.
"""

import argparse
import time
from statistics import median

from confluent_kafka import Consumer, Producer, TopicPartition

from tldr_assets import Workflow
from tldr_assets_tests.servers import kafka, scratch_folder

PARTITIONS = 3


def bare(broker: str, source: str, target: str, size: int) -> None:
    # With the default of a second, it would sleep whenever its queue had filled.
    options = {"group.id": target, "auto.offset.reset": "earliest", "fetch.queue.backoff.ms": 20}
    consumer = Consumer({"bootstrap.servers": broker} | options)
    producer = Producer({"bootstrap.servers": broker, "delivery.report.only.error": True})
    consumer.subscribe([source])
    while size:
        messages = consumer.consume(min(size, 10_000), 1)
        for message in messages:
            producer.produce(target, message.value())
        size -= len(messages)
        while len(producer) > 80_000:
            producer.poll(0.001)
    producer.flush()
    consumer.close()


def workflow(broker: str, source: str, target: str, size: int) -> None:
    both = {"type": "kafka", "kafka_brokers": broker}
    reading = both | {"group_id": target, "consumer_kafka_topics": [source]}
    Workflow("benchmark", reading, both | {"publisher_kafka_topic": target}).run_workflow(once=True)


def held(broker: str, topic: str) -> int:
    consumer = Consumer({"bootstrap.servers": broker, "group.id": "count"})
    ends = [consumer.get_watermark_offsets(TopicPartition(topic, number))[1] for number in range(PARTITIONS)]
    consumer.close()
    return sum(ends)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="messages of 200 bytes")
    size = parser.parse_args().size
    rates: dict[str, list[float]] = {"bare": [], "workflow": []}
    with scratch_folder() as folder, kafka.running(folder, optimised=True) as broker:
        source = broker.topic(PARTITIONS)
        producer = Producer({"bootstrap.servers": str(broker), "enable.idempotence": True, "log_level": 0})
        for number in range(size):
            producer.produce(source, f"{number:<200}")
            if number % 50_000 == 0:
                producer.flush()
        producer.flush()
        for _ in range(3):
            for copy in (bare, workflow):
                target, started = broker.topic(PARTITIONS), time.perf_counter()
                copy(str(broker), source, target, size)
                rates[copy.__name__].append(size / (time.perf_counter() - started))
                assert held(str(broker), target) == size
    for name, each in rates.items():
        print(f"{name:<9} {median(each):9,.0f} messages a second (the median of three)")
    print(f"The workflow keeps {median(rates['workflow']) / median(rates['bare']):.2f} of the rate (the goal is 0.5).")


if __name__ == "__main__":
    main()
