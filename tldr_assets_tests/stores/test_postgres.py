"""What the warehouse does beyond the contract of a store."""

import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tldr_assets import SettingsError, StoreError
from tldr_assets.stores.postgres import store as store_module
from tldr_assets.stores.postgres.database import Database
from tldr_assets.stores.postgres.relations import copy_rows, stored_types
from tldr_assets.stores.postgres.store import PostgresStore
from tldr_assets.tables.table import TEXTS, Column, Table
from tldr_assets_tests.frames import DAY, frame
from tldr_assets_tests.servers import HOST, free_port, postgres

NOTES = Table("notes", "note", ("id",), (Column("id", pl.Int32, "It's 100% unique."), Column("tags", TEXTS, "")))
ROWS = frame(NOTES, [{"id": 1, "tags": ["a b", "c"]}])


@pytest.fixture
def url(server):
    return postgres.new_database(server("postgres"))


@pytest.fixture
def store(url):
    store = PostgresStore(Database(url))
    store.write(NOTES, {DAY: ROWS}, {DAY: "1"})
    return store


def run(store, statement):
    with store.database.transaction() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def test_plain_sql_sees_typed_columns(store):
    assert run(store, "SELECT day, id + 1, tags[1] FROM notes") == [(DAY, 2, "a b")]


def test_a_column_follows_its_declared_type(store):
    wider = replace(NOTES, columns=(Column("id", pl.Int64, ""), NOTES.columns[1]))
    store.write(wider, {}, {})
    with store.database.transaction() as cursor:
        assert stored_types(cursor, "notes")["id"] == "bigint"
    assert_frame_equal(store.read(wider, [DAY]), wider.typed(ROWS))


def test_a_connection_lost_in_a_write_leaves_the_day_whole_and_is_made_again(store, url, monkeypatch):
    def copy_and_be_cut_off(cursor, *arguments):
        copy_rows(cursor, *arguments)
        run(PostgresStore(Database(url)), f"SELECT pg_terminate_backend({cursor.connection.info.backend_pid}, 9000)")

    monkeypatch.setattr(store_module, "copy_rows", copy_and_be_cut_off)
    with pytest.raises(StoreError, match="Can't use postgresql://"):
        store.write(NOTES, {DAY: frame(NOTES, [{"id": 2}])}, {DAY: "2"})
    assert_frame_equal(store.read(NOTES, [DAY]), ROWS)
    assert store.fingerprints(NOTES) == {DAY: "1"}


def test_several_first_writers_make_one_database_and_one_day(url):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: PostgresStore(Database(url)).write(NOTES, {DAY: ROWS}, {DAY: "1"}), range(3)))
    assert_frame_equal(PostgresStore(Database(url)).read(NOTES, [DAY]), ROWS)


def test_a_dropped_table_takes_its_days_with_it(store):
    run(store, "DROP TABLE notes")
    assert store.fingerprints(NOTES) == {}
    store.write(NOTES, {}, {})
    assert store.fingerprints(NOTES) == {}


def test_someone_elses_table_of_the_same_name_is_left_alone(url):
    store = PostgresStore(Database(url))
    run(store, f"CREATE TABLE notes (day date, id integer, tags text[]); INSERT INTO notes VALUES ('{DAY}', 9)")
    with pytest.raises(StoreError, match="a table notes that tldr-assets didn't make"):
        store.write(NOTES, {DAY: ROWS}, {DAY: "1"})
    assert run(store, "SELECT id FROM notes") == [(9,)]


def test_a_newer_format_is_refused(store):
    run(store, "UPDATE tldr_assets_store SET format = 99")
    for use in (lambda: store.read(NOTES, [DAY]), lambda: store.write(NOTES, {DAY: ROWS}, {DAY: "2"})):
        with pytest.raises(StoreError, match="newer tldr-assets"):
            use()


@pytest.mark.parametrize("fault", ["refused the login", "doesn't answer"])
def test_a_fault_is_one_line_without_the_password(url, fault):
    wrong = url.replace(postgres.PASSWORD, "hunter2")
    database = Database(wrong if "login" in fault else f"postgresql://me:hunter2@{HOST}:{free_port()}/tldr")
    with pytest.raises(StoreError, match=f"^Can't use postgresql://{HOST}.*{fault}.*$") as caught:
        database.version()
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + repr(vars(database))


@pytest.mark.parametrize("password", ["hun@ter2", "hun/ter2", "12/hunter2", "hun%ter2", "hun ter2%"])
def test_a_password_that_needs_quoting_is_not_shown(password):
    with pytest.raises(SettingsError, match="write @ as %40") as caught:
        Database(f"postgresql://me:{password}@{HOST}/tldr")
    assert "ter2" not in "".join(traceback.format_exception(caught.value))
