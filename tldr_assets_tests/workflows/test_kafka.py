"""Against a real broker. They are in one file, so that they share it."""

import csv
import json
import os
import random
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets import StoreError, TldrError, Workflow
from tldr_assets.project.folder import Project
from tldr_assets.settings.endpoints import KafkaDestination
from tldr_assets.workflows import parts
from tldr_assets.workflows.messages import to_values
from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD


@pytest.fixture
def broker(server):
    return server("kafka")


def produce(broker, topic, values):
    producer = Producer({"bootstrap.servers": str(broker), "enable.idempotence": True, "log_level": 0})
    for value in values:
        producer.produce(topic, json.dumps(value) if isinstance(value, dict) else value)
    assert producer.flush(120) == 0
    return topic


def consume(broker, topic):
    """The messages of a topic that has one partition."""
    options = {"bootstrap.servers": str(broker), "group.id": "test", "enable.partition.eof": True, "log_level": 0}
    with closing(Consumer(options | {"enable.auto.commit": False})) as consumer:
        consumer.assign([TopicPartition(topic, 0, 0)])
        messages = []
        while not (message := consumer.poll(60)).error():
            messages.append(message)
        return messages


def committed(broker, topic):
    with closing(Consumer({"bootstrap.servers": str(broker), "group.id": topic})) as consumer:
        return consumer.committed([TopicPartition(topic, 0)], 60)[0].offset


def source(broker, topic, **keys):
    return {"type": "kafka", "kafka_brokers": str(broker), "group_id": topic, "consumer_kafka_topics": [topic]} | keys


def destination(broker, topic, **keys):
    return {"type": "kafka", "kafka_brokers": str(broker), "publisher_kafka_topic": topic} | keys


FOLDER = {"type": "fs", "output_format": "parquet", "output_path": "out"}


def written():
    return pl.read_parquet("out/*")["Raw"].to_list() if any(Path("out").glob("*")) else []


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_kafka_to_files_over_many_batches(broker, configured):
    topic = produce(broker, broker.topic(1), [*map(str, range(20)), None, b"\xff"])
    job = configured(source(broker, topic, batch_size=3, time_window=5), FOLDER)
    assert job.run_workflow(once=True)[:3] == (20, 20, 2)
    assert written() == list(map(str, range(20)))
    assert len(list(Path("out").iterdir())) == 7
    assert committed(broker, topic) == 22
    dead = [json.loads(line) for file in Path("dead_letters/job").iterdir() for line in file.read_text().splitlines()]
    assert sorted((each["place"], each["cause"], each.get("value_base64")) for each in dead) == [
        ("partition 0, offset 20", "has no value", None),
        ("partition 0, offset 21", "is not UTF-8 text", "/w=="),
    ]
    produce(broker, topic, ["later"])
    assert job.run_workflow(once=True).read == 1


def test_files_to_kafka_are_escaped(broker, configured):
    rows, topic = [["a|b", 'say "no"'], ["two\nlines", "plain"], ["", "x"]], broker.topic(1)
    pl.DataFrame(rows, schema=["a", "b"], orient="row").write_parquet("in.parquet")
    keys = {"batch_size": 2, "output_delimiter": "|", "key_column": "b"}
    configured({"type": "fs", "input_path": "in.parquet"}, destination(broker, topic, **keys)).run_workflow()
    messages = consume(broker, topic)
    assert list(csv.reader((each.value().decode() for each in messages), delimiter="|")) == rows
    assert messages[1].key() == b"plain"


def test_kafka_to_kafka_commits_only_what_was_acknowledged(broker):
    into, out = produce(broker, broker.topic(1), [{"n": 1}, "[", {"n": 2}]), broker.topic(1)
    reading = source(broker, into, input_format="json")

    class Oversized(Workflow):
        def workflow(self, frame):
            return frame.with_columns(padding=pl.lit("x" * 2_000_000))

    with pytest.raises(StoreError, match="did not take a message"):
        Oversized("job", reading, destination(broker, out)).run_workflow(once=True)
    assert committed(broker, into) < 0
    assert Workflow("job", reading, destination(broker, out, output_format="json")).run_workflow(once=True).refused == 1
    assert [each.value() for each in consume(broker, out)] == [b'{"n":1}', b'{"n":2}']
    assert committed(broker, into) == 3


def test_the_time_window_ends_a_batch_and_a_stop_ends_the_run(broker):
    topic = produce(broker, broker.topic(1), ["old"])
    job = Workflow("job", source(broker, topic, time_window=0.2, start_at="latest"), FOLDER)
    (thread := threading.Thread(target=job.run_workflow, daemon=True)).start()
    try:
        wait_for(lambda: committed(broker, topic) == 1)
        produce(broker, topic, ["new"])
        wait_for(written)
        with pytest.raises(StoreError, match="Another workflow is writing"):
            Workflow("job", source(broker, topic), FOLDER).run_workflow(once=True)
    finally:
        job.stop_workflow()
        thread.join(60)
    assert written() == ["new"]
    assert not thread.is_alive()


@pytest.mark.parametrize("step", ["_note", "_publish", "committed"])
def test_a_crash_between_any_two_steps_of_a_batch_loses_and_repeats_nothing(broker, monkeypatch, step):
    topic = produce(broker, broker.topic(1), "abc")
    job = Workflow("job", source(broker, topic, batch_size=2), FOLDER)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(parts.Parts, step, lambda *_: 1 / 0)
        job.run_workflow(once=True)
    job.run_workflow(once=True)
    assert written() == ["a", "b", "c"]


def test_kills_and_a_broker_restart_lose_none_of_100_000_and_land_none_twice(broker):
    sent, chance = [f"message {n}" for n in range(100_000)], random.Random(8)
    topic = produce(broker, broker.topic(), sent)
    step = {"name": "job", "source": source(broker, topic, batch_size=500), "destination": FOLDER}
    Path("tldr.yaml").write_text(json.dumps({"workflows": [step]}))
    command = [sys.executable, "-c", "from tldr_assets.cli import main; main()", "workflow", "run", "job"]

    def start_and_let_it_work():
        before = len(list(Path("out").glob("*")))
        consumer = subprocess.Popen(command)
        try:
            wait_for(lambda: len(os.listdir("out")) > before + 2 if Path("out").exists() else False)  # noqa: PTH208
            time.sleep(chance.uniform(0, 0.03))
        except BaseException:
            consumer.kill()
            raise
        return consumer

    for _ in range(5):
        with start_and_let_it_work() as consumer:
            consumer.kill()
    with start_and_let_it_work() as consumer:
        try:
            broker.kill()
            was_midway = len(written()) < len(sent)
            broker.start()
            wait_for(lambda: time.sleep(0.3) or len(written()) >= len(sent))
        finally:
            consumer.terminate()
    assert was_midway
    assert consumer.returncode == 0
    assert subprocess.run([*command, "--once"], capture_output=True).stdout == b"job read 0 rows and wrote 0.\n"
    assert sorted(written()) == sorted(sent)


def test_tls_and_sasl(broker, monkeypatch):
    topic = produce(broker, broker.topic(1), ["a"])
    login = {"ca_file": str(broker.ca_file), "sasl_username": "desk", "sasl_password_from": "DESK_PASSWORD"}
    job = Workflow("job", source(broker.secure, topic, **login), FOLDER)
    monkeypatch.setenv("DESK_PASSWORD", "not-the-password")
    with pytest.raises(StoreError, match="Invalid username or password") as refused:
        job.run_workflow(once=True)
    assert "not-the-password" not in str(refused.value)
    monkeypatch.setenv("DESK_PASSWORD", broker.password)
    with pytest.raises(StoreError, match="certificate"):
        Workflow("job", source(broker.secure, topic, **login | {"ca_file": None}), FOLDER).run_workflow(once=True)
    job.run_workflow(once=True)
    assert written() == ["a"]


def test_a_topic_that_isnt_there_is_named(broker):
    with pytest.raises(TldrError, match="can't give the topic absent"):
        Workflow("job", source(broker, "absent"), FOLDER).run_workflow(once=True)


def test_doctor_tries_the_brokers_and_the_topics(broker, home):
    news = broker.topic(1)
    assert str(broker) in home.configure(kafka={"brokers": str(broker), "topics": news}).call("doctor")
    home.configure(kafka={"brokers": str(broker), "topics": [news, "absent"]})
    assert "can't give the topic absent" in home.call("doctor", exit_code=1)


def test_a_cluster_that_is_down_is_a_failed_source_and_not_a_quiet_day(home):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        home.configure(
            kafka={"brokers": f"127.0.0.1:{deaf.getsockname()[1]}", "topics": "a, b", "timeout_seconds": 0.5}
        )
        said = home.call("collect")
    assert "Trouble with 2 of" in said
    assert said.count("can't be reached") == 2


@given(st.lists(st.tuples(st.text(), st.text()), min_size=1, max_size=5), st.sampled_from(",|\t "))
def test_delimited_messages_split_back_into_their_cells(rows, delimiter):
    keys = KafkaDestination(**destination("unused:1", "unused", output_delimiter=delimiter))
    values = to_values(pl.DataFrame(rows, schema=["a", "b"], orient="row"), keys)
    assert list(map(tuple, csv.reader(values, delimiter=delimiter))) == rows


def test_kafka_to_report_to_kafka(broker, home):
    today = Project(home.path).today()
    old = str(today - timedelta(3))
    news, entries = produce(broker, broker.topic(1), [MATCH | {"date": old}]), broker.topic(1)
    home.configure(kafka={"brokers": str(broker), "topics": [news, "absent"], "entries_topic": entries})
    assert "absent: Kafka at" in home.call("collect")
    produce(broker, news, [json.dumps(OIL_CUT | {"date": old}, indent=2), "plain words", {"id": 1}, OIL_FIELD])
    assert "had 2 that can't be read" in home.call("run")

    days = dict(home.load("content").select("title", pl.col("day").cast(str)).iter_rows())
    assert days == {MATCH["title"]: old, OIL_CUT["title"]: str(today), OIL_FIELD["title"]: str(today)}
    assert OIL_CUT["title"] in home.report(today).read_text()
    assert home.load("refusals")["place"].to_list() == ["partition 0, offset 2", "partition 0, offset 3"]
    assert pl.read_ndjson(home.path / "data/state/dead_letters/*")["value"].to_list() == ["plain words", '{"id": 1}']
    assert consume(broker, entries) == []  # building never sends

    for _ in range(2):
        home.call("deliver")
    sent = [json.loads(each.value()) for each in consume(broker, entries)]
    assert sorted(each["content_id"] for each in sent) == sorted(home.load("report_entries", today)["content_id"])
    assert {(each["reader"], each["request"]) for each in sent} == {("desk", "Oil")}


@pytest.mark.parametrize("step", ["lander.Lander.finish", "topics._Topic.save"])
def test_a_collection_that_is_cut_short_lands_each_message_once(broker, home, monkeypatch, step):
    topic = produce(broker, broker.topic(), [{"title": f"Item {n}"} for n in range(50)])
    home.configure(kafka={"brokers": str(broker), "topics": topic})
    monkeypatch.setattr("tldr_assets.sources.topics._BATCH", 20)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(f"tldr_assets.sources.{step}", lambda *_: 1 / 0)
        home.call("collect")
    home.call("collect")
    landing = Project(home.path).landing
    assert sorted(landing.read(list(landing.days()))["title"]) == sorted(f"Item {n}" for n in range(50))
