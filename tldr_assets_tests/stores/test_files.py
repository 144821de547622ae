"""The contract of Files, and what S3 adds to it."""

import os
import threading
import traceback

import pytest
from botocore.exceptions import ClientError

from tldr_assets import SettingsError, StoreError
from tldr_assets.stores import locks
from tldr_assets.stores.files import LocalFiles
from tldr_assets.stores.s3 import S3Place, open_s3_client
from tldr_assets.stores.s3_files import S3Files
from tldr_assets_tests.servers import HOST, free_port, s3


@pytest.fixture
def bucket(server, monkeypatch):
    return s3.new_files(server("s3"), monkeypatch)


@pytest.fixture(params=["local", "s3"])
def files(request, tmp_path):
    return LocalFiles(tmp_path / "new") if request.param == "local" else request.getfixturevalue("bucket")


def test_what_was_never_written_is_absent(files):
    files.delete("a/b")
    assert (files.read("a/b"), files.names("a"), files.folders("a")) == (None, [], [])


def test_a_file_is_replaced_and_deleted(files):
    name = "reports/Zoë & co+1 %20?#.html"
    for data in (b"long enough", b""):
        files.write(name, data, durable=True)
        assert files.read(name) == data
    assert files.names("reports") == [name.removeprefix("reports/")]
    assert files.location(name).endswith(name)
    files.delete(name)
    assert files.read(name) is None


def test_a_listing_is_sorted_and_keeps_to_its_folder(files):
    for name in ("a/z", "a/b/c/d", "a/B/e", "a/gone/f", "ab/g"):
        files.write(name, b"")
    files.delete("a/gone/f")
    assert files.names("a") == files.names("a/") == ["B/e", "b/c/d", "z"]
    assert files.folders("a") == ["B", "b"]


def test_many_files_keep_their_order_and_an_error_comes_through(files):
    names = [f"many/{at:02}" for at in range(30)]
    files.each(lambda name: files.write(name, name.encode()), names)
    assert files.each(files.read, names) == [name.encode() for name in names]
    with pytest.raises(ZeroDivisionError):
        files.each(lambda number: 1 / number, [1, 0, 2])


def test_opentldrs_variables_give_the_bucket_and_the_keys(server, bucket, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another-account")
    given = {"S3_BUCKET": "from-opentldr", "S3_ACCESS_KEY_ID": s3.ACCESS_KEY, "S3_SECRET_KEY": s3.SECRET_KEY}
    files = S3Files(open_s3_client(given, server("s3")), S3Place.parse("s3:///p", given))
    files.write("a", b"1")
    assert (files.location("a"), files.read("a")) == ("s3://from-opentldr/p/a", b"1")


@pytest.mark.parametrize("fault", ["refused the keys", "doesn't answer"])
def test_a_fault_is_one_sentence_without_the_key(server, bucket, monkeypatch, fault):
    secret = "wrong-" + "hunter2"
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", secret)
    endpoint = server("s3") if "keys" in fault else f"http://{HOST}:{free_port()}"
    files = S3Files(open_s3_client(os.environ, endpoint), S3Place("bucket", ""))
    with pytest.raises(StoreError, match=f"Can't read s3://bucket/a: .*{fault}") as caught:
        files.read("a")
    assert secret not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("url", ["s3://key:hunter2@bucket", "s3://key:hun/ter2@bucket", "bucket/hunter2", "s3://"])
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(SettingsError, match="s3://bucket/prefix") as caught:
        S3Place.parse(url, {})
    assert "hun" not in str(caught.value)


def test_a_lease_that_is_renewed_keeps_another_machine_waiting(bucket, monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 1.5)
    waiting, entered = threading.Event(), threading.Event()

    def other():
        with bucket.lease("build", "there", waiting.set):
            entered.set()

    with bucket.lease("build", "here"):
        (thread := threading.Thread(target=other)).start()
        assert waiting.wait(30)
        assert not entered.wait(2.2)
    thread.join()
    assert entered.is_set()
    assert bucket.names("locks") == []


def test_a_dead_holders_lease_is_taken_at_once_in_its_folder_and_later_elsewhere(bucket, monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.3)
    for holder, waits in (("here", []), ("there", [True])):
        bucket.write("locks/build.lease", b"here 1")
        waited = []
        with bucket.lease("build", holder, lambda waited=waited: waited.append(True)):
            assert waited == waits


def test_a_server_that_refuses_conditions_can_still_be_used(server, bucket):
    def refuse(params, **_):
        if {"IfMatch", "IfNoneMatch"} & params.keys():
            raise ClientError({"Error": {"Code": "NotImplemented"}}, "PutObject")

    client = open_s3_client({}, server("s3"))
    client.meta.events.register("provide-client-params.s3.PutObject", refuse)
    with S3Files(client, S3Place.parse(bucket.location(""), {})).lease("build", "here"):
        assert bucket.read("locks/build.lease").startswith(b"here")


def test_a_holder_that_slept_through_its_lease_may_not_write(bucket, monkeypatch):
    with bucket.lease("build", "here"):
        bucket.write("locks/build.lease", b"there 1")
        monkeypatch.setattr(locks, "LEASE_SECONDS", 0)
        with pytest.raises(StoreError, match="Another run took over"):
            bucket.write("tables/a", b"")
    assert bucket.read("locks/build.lease") == b"there 1"
