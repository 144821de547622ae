"""The contract of a table store."""

import io
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tldr_assets import StoreError
from tldr_assets.stores import parquet
from tldr_assets.stores.files import LocalFiles
from tldr_assets.stores.parquet import ParquetStore
from tldr_assets.tables.stories import STORIES
from tldr_assets_tests.frames import frame

MONDAY, TUESDAY = date(2025, 3, 10), date(2025, 3, 11)


def stories(day, *ids):
    return frame(STORIES, [{"day": day, "content_id": key, "story_id": "s"} for key in ids])


@pytest.fixture
def store(tmp_path):
    store = ParquetStore(LocalFiles(tmp_path))
    store.write(
        STORIES, {MONDAY: stories(MONDAY, "a", "b"), TUESDAY: stories(TUESDAY, "c")}, {MONDAY: "1", TUESDAY: "2"}
    )
    return store


def test_a_write_replaces_its_day_even_with_nothing(store):
    store.write(STORIES, {MONDAY: STORIES.empty()}, {MONDAY: "3"})
    assert_frame_equal(store.read(STORIES, [TUESDAY, MONDAY, date(2025, 1, 1)]), stories(TUESDAY, "c"))
    assert store.fingerprints(STORIES) == {MONDAY: "3", TUESDAY: "2"}


def test_a_write_that_is_cut_short_leaves_the_old_rows_and_no_fingerprint(store, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(parquet, "write_frame", die)
    with pytest.raises(KeyboardInterrupt):
        store.write(STORIES, {MONDAY: stories(MONDAY, "z")}, {MONDAY: "3"})
    assert_frame_equal(store.read(STORIES, [MONDAY]), stories(MONDAY, "a", "b"))
    assert store.fingerprints(STORIES)[MONDAY] == ""


def test_a_damaged_or_newer_file_is_named(store, tmp_path):
    path, buffer = tmp_path / f"tables/stories/{MONDAY}.parquet", io.BytesIO()
    pl.read_parquet(path).write_parquet(buffer, metadata={"tldr_assets_format": "99"})
    for data, cause in ((buffer.getvalue(), "newer tldr-assets"), (b"", "damaged")):
        path.write_bytes(data)
        with pytest.raises(StoreError, match=f"{MONDAY}.parquet .*{cause}"):
            store.read(STORIES, [MONDAY])
