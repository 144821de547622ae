"""Changing `lake` loses nothing."""

import shutil

import pytest

from tldr_assets import StoreError
from tldr_assets.project.folder import Project
from tldr_assets.stores.s3_files import S3Files
from tldr_assets_tests.projects import Home
from tldr_assets_tests.servers import HOST, free_port, s3


@pytest.fixture
def url(server, monkeypatch):
    return s3.new_lake(server("s3"), monkeypatch)


def lake(home, **settings):
    return Project(home.configure(**settings).path).lake


def landed(files):
    return {name: files.read(f"landing/{name}") for name in files.names("landing")}


@pytest.fixture
def home(home):
    for name in "ab":
        lake(home).write(f"landing/{name}", b"1")
    return home


def test_what_was_added_changed_and_withdrawn_follows_the_project(home, url):
    remote = lake(home, lake=url)
    assert landed(remote) == {"a": b"1", "b": b"1"}
    remote.delete("landing/a")
    remote.write("landing/b", b"2")
    remote.write("landing/c", b"1")
    assert landed(lake(home, lake=f"{url}-2")) == landed(lake(home)) == {"b": b"2", "c": b"1"}


def test_only_the_lakes_own_folders_leave_the_machine(home, url):
    (home.path / "data" / "inbox" / "private.txt").write_text("x")
    assert lake(home, lake=url).folders("") == ["landing", "state"]


def test_the_old_files_may_be_deleted_before_moving_back(home, url):
    lake(home, lake=url)
    shutil.rmtree(home.path / "data" / "landing")
    assert landed(lake(home)) == {"a": b"1", "b": b"1"}


def test_an_emptied_bucket_does_not_empty_the_old_lake(home, url):
    remote = lake(home, lake=url)
    remote.each(remote.delete, remote.names(""))
    assert landed(lake(home)) == {"a": b"1", "b": b"1"}


def test_a_move_that_is_cut_short_is_made_again(home, url, monkeypatch):
    write = S3Files.write

    def fail_on_b(files, name, data, **options):
        if name == "landing/b":
            raise StoreError("gone")
        write(files, name, data, **options)

    with monkeypatch.context() as patch, pytest.raises(StoreError, match="can't be moved: gone"):
        patch.setattr(S3Files, "write", fail_on_b)
        lake(home, lake=url)
    assert landed(lake(home, lake=url)) == {"a": b"1", "b": b"1"}


def test_a_lake_that_went_on_elsewhere_is_kept_and_two_that_both_did_are_refused(home, url):
    remote = lake(home, lake=url)
    lake(home)
    remote.write("landing/there", b"1")
    assert "there" in landed(lake(home, lake=url))

    local = lake(home)
    local.write("landing/here", b"1")
    remote.write("landing/later", b"1")
    with pytest.raises(StoreError, match=r"each has data that the other lacks.*landing/later"):
        lake(home, lake=url)
    assert (set(landed(local)) ^ set(landed(remote))) == {"here", "later"}


def test_a_new_folder_joins_a_lake_and_a_project_with_its_own_data_does_not(home, url, tmp_path):
    lake(home, lake=url)
    assert landed(lake(Home.create(tmp_path / "new"), lake=url)) == {"a": b"1", "b": b"1"}
    lake(other := Home.create(tmp_path / "other")).write("landing/a", b"its own")
    with pytest.raises(StoreError, match="can't be moved"):
        lake(other, lake=url)


def test_a_lake_that_is_gone_is_not_left_in_silence(home, url, server):
    lake(home, lake=url)
    record = home.path / "data" / "lakes.json"
    record.write_text(record.read_text().replace(server("s3"), f"http://{HOST}:{free_port()}"))
    assert "The lake was s3://" in home.configure().call("run", exit_code=1)
    home.call("adopt", "--yes")
    assert landed(lake(home)) == {"a": b"1", "b": b"1"}
