"""The contract of a table store, held against every store."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tldr_assets.stores.files import LocalFiles
from tldr_assets.stores.neo4j import open_graph_store
from tldr_assets.stores.parquet import ParquetStore
from tldr_assets.stores.postgres.database import Database
from tldr_assets.stores.postgres.store import PostgresStore
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables import catalogue
from tldr_assets.tables.graph import GRAPH_NODES as NODES
from tldr_assets.tables.table import INSTANT, TEXTS, VECTOR, Column, Table
from tldr_assets_tests.frames import frame
from tldr_assets_tests.servers import neo4j, postgres, s3

MONDAY, TUESDAY = date(2025, 3, 10), date(2025, 3, 11)
# The graph store holds only the graph's tables.
any_table = pytest.mark.parametrize("opener", ["parquet", "s3", "postgres"], indirect=True)
servers_only = pytest.mark.parametrize("opener", ["postgres", "neo4j"], indirect=True)


def nodes(day, *uids):
    return frame(NODES, [{"day": day, "uid": uid, "label": "Content", "properties": "{}"} for uid in uids])


@pytest.fixture
def opener(request, server, tmp_path, monkeypatch):
    """Opens the same store, empty at first, as often as it is called."""
    if request.param == "parquet":
        return lambda: ParquetStore(LocalFiles(tmp_path))
    if request.param == "s3":
        files = s3.new_files(server("s3"), monkeypatch)
        return lambda: ParquetStore(files)
    if request.param == "postgres":
        url = postgres.new_database(server("postgres"))
        return lambda: PostgresStore(Database(url))
    url = neo4j.emptied(server("neo4j"))
    return lambda: open_graph_store(url, {})


@pytest.fixture
def store(opener):
    days = {MONDAY: nodes(MONDAY, "a", "B", "é"), TUESDAY: nodes(TUESDAY, "a", "c")}
    opener().write(NODES, days, {MONDAY: "1", TUESDAY: "2"})
    return opener()


@pytest.mark.parametrize("opener", ["parquet", "s3", "postgres", "neo4j"], indirect=True)
class TestEveryStore:
    def test_a_new_store_has_no_days_and_gives_typed_empty_frames(self, opener):
        assert opener().fingerprints(NODES) == {}
        assert_frame_equal(opener().read(NODES, [MONDAY]), NODES.empty())

    def test_rows_come_back_in_key_order_with_the_columns_asked_for(self, store):
        assert_frame_equal(store.read(NODES, [TUESDAY]), nodes(TUESDAY, "a", "c"))
        both = store.read(NODES, [TUESDAY, MONDAY], ["label", "uid"])
        assert both.rows() == [("Content", uid) for uid in ("B", "a", "é", "a", "c")]
        assert_frame_equal(store.read(NODES, [], ["uid"]), NODES.empty().select("uid"))

    def test_a_write_replaces_its_day_even_with_nothing(self, store):
        store.write(NODES, {MONDAY: NODES.empty()}, {MONDAY: "3"})
        assert_frame_equal(store.read(NODES, [TUESDAY, MONDAY, date(2025, 1, 1)]), nodes(TUESDAY, "a", "c"))
        assert store.fingerprints(NODES) == {MONDAY: "3", TUESDAY: "2"}

    def test_a_reader_beside_two_writers_sees_only_whole_days(self, store, opener):
        versions = {name: nodes(MONDAY, *(f"{name}{at}" for at in range(50))) for name in "xy"}
        whole = [store.read(NODES, [MONDAY]), *versions.values()]

        def write(name):
            writer = opener()
            for _ in range(4):
                writer.write(NODES, {MONDAY: versions[name]}, {MONDAY: name})

        with ThreadPoolExecutor() as pool:
            writers = [pool.submit(write, name) for name in versions]
            while not all(writer.done() for writer in writers):
                assert any(map(store.read(NODES, [MONDAY]).equals, whole))
        assert [writer.result() for writer in writers] == [None, None]
        assert any(map(store.read(NODES, [MONDAY]).equals, versions.values()))


@servers_only
def test_a_claim_changes_only_for_one_who_knows_it(opener):
    store = opener()
    assert store.claim() == ""
    assert store.replace_claim("", "first")
    assert not store.replace_claim("", "second")
    assert opener().claim() == "first"


def example(dtype):
    if isinstance(dtype, pl.List):
        return [example(dtype.inner), None]
    if isinstance(dtype, pl.Struct):
        return {field.name: example(field.dtype) for field in dtype.fields}
    moment = datetime(2025, 3, 10, 1, 2, 3, 456789, UTC)
    known = {pl.String: 'a "b",\\\n', pl.Boolean: True, pl.Binary: b"\0\xff", pl.Date: MONDAY, pl.Datetime: moment}
    return known.get(dtype.base_type(), 0.1 if dtype.is_float() else 7)


@any_table
def test_every_table_in_the_catalogue_comes_back_as_written(opener):
    store = opener()
    for table in catalogue().values():
        day = MONDAY if table.daily else UNDATED
        rows = frame(table, [{name: example(dtype) for name, dtype in table.schema.items()}])
        for fingerprint in "12":
            store.write(table, {day: rows}, {day: fingerprint})
        assert_frame_equal(store.read(table, [day]), rows, check_exact=True)
        assert store.fingerprints(table) == {day: "2"}


_AWKWARD = [
    "",
    "NULL",
    "\\N",
    "\n\\.\n",
    "\\.",
    "\0",
    "\ufdd0",
    "\ufdd00",
    "\ufeff",
    '"',
    "{a,b}",
    " ",
    "\r\n",
    "%s",
    "😀",
]
_TEXT = st.none() | st.lists(st.sampled_from(_AWKWARD) | st.text(max_size=5), max_size=3).map("".join)
_KINDS = {
    "text": (pl.String, _TEXT),
    "order": (TEXTS, st.lists(_TEXT, max_size=3)),
    "single": (pl.Float32, st.floats(width=32)),
    "double": (pl.Float64, st.floats()),
    "vector": (VECTOR, st.lists(st.none() | st.floats(width=32), max_size=3)),
    "signed": (pl.Int64, st.integers(-(2**63), 2**63 - 1)),
    "hash": (pl.UInt64, st.integers(0, 2**64 - 1)),
    "flags": (pl.List(pl.Boolean), st.lists(st.none() | st.booleans(), max_size=3)),
    "bytes": (pl.Binary, st.binary(max_size=5)),
    "date": (pl.Date, st.dates()),
    "instant": (INSTANT, st.datetimes(timezones=st.just(UTC))),
    "links": (
        pl.List(pl.Struct({"text": pl.String, "weight": pl.Float64})),
        st.lists(
            st.fixed_dictionaries({"text": _TEXT, "weight": st.floats(-1e9, 1e9, allow_subnormal=False)}), max_size=2
        ),
    ),
}
KINDS = Table("kinds", "row", ("n",), (Column("n", pl.Int32, ""), *(Column(k, v[0], "") for k, v in _KINDS.items())))


@any_table
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.fixed_dictionaries({name: st.none() | kind[1] for name, kind in _KINDS.items()}), min_size=4, max_size=8
    )
)
def test_any_value_comes_back_exactly(opener, values):
    values = [*values, *({"text": text, "order": [text], "links": [{"text": text}]} for text in _AWKWARD)]
    store, rows = opener(), frame(KINDS, [row | {"n": at} for at, row in enumerate(values)])
    store.write(KINDS, {MONDAY: rows}, {MONDAY: "1"})
    assert_frame_equal(store.read(KINDS, [MONDAY]), rows, check_exact=True)


@any_table
def test_a_declaration_may_gain_and_lose_columns(store):
    grown = replace(NODES, columns=(*NODES.columns[:2], Column("ranks", pl.List(pl.Int32), "New.")))
    assert store.read(grown, [TUESDAY], ["uid", "ranks"]).rows() == [("a", None), ("c", None)]
    store.write(grown, {MONDAY: frame(grown, [{"uid": "z", "ranks": [1]}])}, {MONDAY: "3"})
    assert store.read(grown, [MONDAY, TUESDAY])["ranks"].to_list() == [[1], None, None]
