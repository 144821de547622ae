"""One contract for every store of releases."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial

import polars as pl
import psycopg
import pytest
from filelock import FileLock
from polars.testing import assert_frame_equal

from tldr_assets.errors import NotFoundError, SettingsError, StoreError, TableError
from tldr_assets.stores.files import LocalFiles
from tldr_assets.stores.releases import parquet, sql
from tldr_assets.stores.releases.mysql import MysqlReleases
from tldr_assets.stores.releases.postgres import PostgresReleases
from tldr_assets.stores.releases.publishing import Releases, VersionGoneError
from tldr_assets.tables.release import Release
from tldr_assets.tables.table import INSTANT, TEXTS, VECTOR, Column, Table
from tldr_assets_tests.releases import FEB, JAN, MAR, RANKED, RANKS, TONGUES, edition
from tldr_assets_tests.servers import HOST, free_port, s3

on_servers = pytest.mark.parametrize("store", ["postgres", "mariadb"], indirect=True)


@pytest.fixture(params=["files", "s3", "postgres", "mariadb"])
def store(request, server, tmp_path, monkeypatch):
    if request.param == "postgres":
        # A schema each, because a database each takes far longer to make and to delete.
        schema = f"test_{uuid.uuid4().hex}"
        store = PostgresReleases(f"{server('postgres')}?options=-csearch_path%3D{schema}")
        with closing(store.connect()) as session:
            session.run(f"CREATE SCHEMA {schema}")
        return store
    if request.param == "mariadb":
        return MysqlReleases(f"{server('mariadb')}/test_{uuid.uuid4().hex}")
    monkeypatch.setattr(parquet, "ROWS_PER_PART", 40)
    files = s3.new_files(server("s3"), monkeypatch) if request.param == "s3" else LocalFiles(tmp_path / "lake")
    return parquet.ParquetReleases(files, lambda name: FileLock(tmp_path / name))


@pytest.fixture
def releases(store):
    return Releases(store)


@pytest.fixture
def query(store):
    """Plain SQL, as another program would send it."""
    with closing(store.connect()) as session:
        yield session.run


def live_marks(releases):
    def marks(version):
        frames = [releases.read(version, table) for table in RANKED.tables]
        assert [frame.height for frame in frames] == [100, 2]
        return {mark for frame in frames for mark in frame["mark"]}

    return releases.with_live(RANKED, marks)


def stored_tables(store):
    if isinstance(store, parquet.ParquetReleases):
        return sorted(name.split("/")[-2] for name in store._files.names("releases") if name.endswith("bounds"))
    with closing(store.connect()) as session:
        return sorted(name for name in session.comments() if "_2025" in name and "pkey" not in name)


@contextmanager
def polling(*looks):
    """Gives what the looks saw. An error in one fails the test."""
    seen, done = [], threading.Event()

    def poll(look):
        while not done.is_set():
            seen.append(look())

    with ThreadPoolExecutor() as pool:
        pollers = [pool.submit(poll, look) for look in looks]
        try:
            yield seen
        finally:
            done.set()
        for poller in pollers:
            poller.result()


def change_in_every_way(releases, has_seen):
    for step, mark in [
        (partial(releases.publish, RANKED, FEB, edition(2)), 2),
        (partial(releases.publish, RANKED, FEB, edition(3)), 3),
        (partial(releases.roll_back, RANKED), 1),
        (partial(releases.publish, RANKED, MAR, edition(4)), 4),
        (partial(releases.prune, RANKED, 0), 4),
    ]:
        step()
        assert any(has_seen(mark) or threading.Event().wait(0.01) for _ in range(2000))


def test_the_newest_day_is_live_unless_an_older_one_is_asked_for(releases):
    assert releases.live(RANKED) is None
    with pytest.raises(NotFoundError, match="Nothing has been published"):
        live_marks(releases)
    february = releases.publish(RANKED, FEB, edition(2))
    january = releases.publish(RANKED, JAN, edition(1))
    assert (releases.live(RANKED), live_marks(releases)) == (february, {2})
    assert releases.read(january, TONGUES)["mark"].to_list() == [1, 1]
    releases.publish(RANKED, JAN, edition(3), even_if_older=True)
    assert live_marks(releases) == {3}


def test_publishing_a_day_again_replaces_it(releases, store):
    first = releases.publish(RANKED, JAN, edition(1))
    second = releases.publish(RANKED, JAN, edition(2))
    assert (releases.manifest(RANKED).versions, live_marks(releases)) == ((second,), {2})
    assert stored_tables(store) == ["ranks_20250101", "tongues_20250101"]
    with pytest.raises(VersionGoneError):
        releases.read(first, RANKS)


def test_rolling_back_and_pruning_never_lose_the_live_version(releases, store):
    for mark, day in enumerate([JAN, FEB, MAR], 1):
        releases.publish(RANKED, day, edition(mark))
    assert [releases.roll_back(RANKED).day for _ in range(2)] == [FEB, JAN]
    with pytest.raises(NotFoundError, match="no version before 2025-01-01"):
        releases.roll_back(RANKED)
    assert [version.day for version in releases.prune(RANKED, keep=1)] == [FEB]
    assert live_marks(releases) == {1}
    with pytest.raises(NotFoundError, match=r"It has 2025-01-01, 2025-03-01\."):
        releases.roll_back(RANKED, FEB)
    releases.roll_back(RANKED, MAR)
    releases.prune(RANKED, keep=0)
    assert (live_marks(releases), stored_tables(store)) == ({3}, ["ranks_20250301", "tongues_20250301"])


def test_a_polling_reader_sees_only_whole_versions(releases):
    releases.publish(RANKED, JAN, edition(1))
    with polling(partial(live_marks, releases)) as seen:
        change_in_every_way(releases, lambda mark: seen[-1:] == [{mark}])
    assert {len(marks) for marks in seen} == {1}


@on_servers
def test_readers_that_join_the_views_in_either_order_see_only_whole_versions(releases, store):
    releases.publish(RANKED, JAN, edition(1))
    join = "SELECT count(*), min(a.mark), max(b.mark) FROM {} a JOIN {} b ON a.code = b.code"
    with closing(store.connect()) as one, closing(store.connect()) as other:
        looks = partial(one.run, join.format("ranks", "tongues")), partial(other.run, join.format("tongues", "ranks"))
        with polling(*looks) as seen:
            change_in_every_way(releases, lambda mark: seen[-1:] == [[(100, mark, mark)]])
    assert {rows[0] for rows in seen} == {(100, mark, mark) for mark in (1, 2, 3, 4)}


@pytest.mark.parametrize("store", ["mariadb"], indirect=True)
def test_a_query_that_has_opened_one_view_when_the_switch_comes_sees_one_version(releases, store, query):
    releases.publish(RANKED, JAN, edition(1))
    query("CREATE TABLE gate SELECT 1 AS open")
    query("LOCK TABLES gate WRITE")
    with closing(store.connect()) as reader, ThreadPoolExecutor() as pool:
        seen = pool.submit(reader.run, "SELECT DISTINCT a.mark, b.mark FROM tongues a, gate, ranks b")
        wait([seen], 0.3)
        published = pool.submit(releases.publish, RANKED, FEB, edition(2))
        wait([published], 0.7)
        query("UNLOCK TABLES")
        assert seen.result() == [(1, 1)]
        assert published.result().day == FEB


def test_publishers_at_once_end_as_they_would_in_turn(releases):
    releases.live(RANKED)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda day: releases.publish(RANKED, day, edition(day.month)), [FEB, MAR, JAN, MAR]))
    assert [version.day for version in releases.manifest(RANKED).versions] == [JAN, FEB, MAR]
    assert live_marks(releases) == {3}


def test_a_load_that_is_cut_short_changes_nothing_and_is_cleared_away(releases, store):
    version = releases.publish(RANKED, JAN, edition(1))
    with store.publisher(RANKED.name) as publisher:
        publisher.load(replace(version, stamp="killed"), RANKS, edition(9)[RANKS])
    assert (live_marks(releases), len(stored_tables(store))) == ({1}, 3)
    releases.publish(RANKED, JAN, edition(2))
    assert (live_marks(releases), len(stored_tables(store))) == ({2}, 2)


@pytest.mark.parametrize("store", ["files"], indirect=True)
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda ranks: ranks.clear(), "ranks has no rows"),
        (lambda ranks: pl.concat([ranks, ranks.head(1)]), "repeated or missing key"),
        (lambda ranks: ranks.with_columns(item=None), "repeated or missing key"),
        (lambda ranks: ranks.with_columns(score=float("nan")), "NaN or infinity in score"),
        (lambda ranks: ranks.drop("score"), "lacks the columns score"),
    ],
)
def test_a_bad_version_is_refused_and_the_live_one_stays(releases, spoil, cause):
    releases.publish(RANKED, JAN, edition(1))
    with pytest.raises(TableError, match=cause):
        releases.publish(RANKED, FEB, edition(2) | {RANKS: spoil(edition(2)[RANKS])})
    assert live_marks(releases) == {1}


def test_a_read_can_be_filtered(releases):
    version, ranks = releases.publish(RANKED, JAN, edition(1)), edition(1)[RANKS].sort(RANKS.key)
    read = partial(releases.read, version, RANKS)
    assert_frame_equal(read(where={"code": "fr"}), ranks.filter(code="fr"))
    assert read(where={"code": "de", "item": [98, 2, 3]}, columns=["item"]).rows() == [(2,), (98,)]
    assert read(where={"mark": 1}).height == 100
    for nothing in (
        {"code": "FR"},
        {"code": "' OR ''='"},
        {"code": "\0"},
        {"item": []},
        {"item": "x"},
        {"item": 9**99},
    ):
        assert_frame_equal(read(where=nothing), RANKS.empty())
    with pytest.raises(TableError, match="no column colour"):
        read(where={"colour": "red"})


def test_every_value_comes_back_as_it_went_in(releases):
    texts = ["a", "A", "a ", "", "ü'\"\\%s\n\t😀\0", "\\N"]
    pair = pl.List(pl.Struct({"name": pl.String, "share": pl.Float64}))
    frame = pl.DataFrame({"text": texts, "order": [2**62, -1, 0, 1, 2, None]}).with_columns(
        single=pl.lit(0.123456789, pl.Float32),
        double=pl.lit(1e-300 / 3),
        flag=pl.col("order") > 0,
        when=pl.lit(datetime(2025, 3, 30, 1, 2, 3, 456789, UTC), INSTANT),
        on=pl.lit(date(1900, 1, 1)),
        blob=pl.lit(b"\xff\0"),
        texts=pl.Series([texts, [], None, [None], ["x"], ["y"]], dtype=TEXTS),
        vector=pl.lit([0.1, -2.5], VECTOR),
        pairs=pl.Series([[{"name": "é", "share": 0.5}]] * 6, dtype=pair),
    )
    table = Table("all_types", "text", ("text",), tuple(Column(c.name, c.dtype, "") for c in frame), daily=False)
    release = Release("types", (table, TONGUES), may_be_empty=(TONGUES,))
    version = releases.publish(release, JAN, {table: frame, TONGUES: TONGUES.empty()})
    assert_frame_equal(releases.read(version, table), frame.sort("text"), check_exact=True)
    assert_frame_equal(releases.read(version, TONGUES), TONGUES.empty())


def test_a_declaration_may_change_between_versions(releases):
    releases.publish(RANKED, JAN, edition(1))
    wider = replace(RANKS, columns=(Column("note", pl.String, ""), *RANKS.columns))
    changed = Release(RANKED.name, (wider,))
    releases.publish(changed, FEB, {wider: edition(2)[RANKS].with_columns(note=pl.lit("new"))})
    assert releases.read(releases.live(changed), wider)["note"].unique().to_list() == ["new"]
    assert releases.read(releases.roll_back(changed), wider)["note"].unique().to_list() == [None]
    assert live_marks(releases) == {1}


@on_servers
def test_what_others_made_is_never_touched(releases, query):
    query("CREATE TABLE tongues AS SELECT 7 AS theirs")
    query("CREATE TABLE ranks_20190101 AS SELECT 7 AS theirs")
    with pytest.raises(StoreError, match="already has a tongues"):
        releases.publish(RANKED, JAN, edition(1))
    query("ALTER TABLE tongues RENAME TO their_tongues")
    releases.publish(RANKED, JAN, edition(1))
    query("CREATE VIEW their_view AS SELECT max(mark) AS mark FROM ranks")
    releases.publish(RANKED, FEB, edition(2))
    releases.prune(RANKED, keep=0)
    assert query("SELECT * FROM their_tongues, ranks_20190101, their_view") == [(7, 7, 2)]


@on_servers
def test_the_key_is_the_primary_index(releases, store, query):
    releases.publish(RANKED, JAN, edition(1))
    with pytest.raises(StoreError, match=r"(?i)duplicate"), store.explained():
        query("INSERT INTO ranks_20250101 SELECT * FROM ranks_20250101 LIMIT 1")


@on_servers
def test_a_reader_that_never_lets_go_makes_the_switch_give_up(releases, store, monkeypatch):
    monkeypatch.setattr(sql, "PATIENCE_SECONDS", 0.1)
    releases.publish(RANKED, JAN, edition(1))
    with closing(store.connect()) as reader, _transaction(reader):
        reader.run("SELECT count(*) FROM tongues")
        with pytest.raises(StoreError, match="held the views"):
            releases.publish(RANKED, FEB, edition(2))
    assert live_marks(releases) == {1}


@pytest.mark.parametrize("store", ["postgres"], indirect=True)
def test_a_reader_whose_snapshot_is_older_than_the_version_does_not_find_it_empty(releases, store):
    releases.publish(RANKED, JAN, edition(1))
    with psycopg.connect(store._url) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        releases.publish(RANKED, FEB, edition(2))
        assert reader.execute("SELECT count(*) FROM ranks").fetchone() == (100,)


@contextmanager
def _transaction(session):
    if database := getattr(session, "_database", None):
        with database.transaction():
            yield
    else:
        session.run("BEGIN")
        yield


def test_a_mysql_server_that_is_down_or_refuses_the_login_is_named_without_the_secret(server):
    refusing = server("mariadb").replace("root@", "root:hunter2@")
    for url, cause in [(refusing, "Access denied"), (f"mysql://root:hunter2@{HOST}:{free_port()}", "Can't connect")]:
        with pytest.raises(StoreError, match=f"MySQL at {HOST}.*{cause}") as raised:
            Releases(MysqlReleases(f"{url}/gaps")).live(RANKED)
        assert "hunter2" not in str(raised.value)
    with pytest.raises(SettingsError, match="write / as %2F"):
        MysqlReleases(f"mysql://root:12/hunter2@{HOST}/gaps")
