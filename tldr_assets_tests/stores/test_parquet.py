import io

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tldr_assets import StoreError
from tldr_assets.stores import parquet
from tldr_assets.stores.files import LocalFiles
from tldr_assets.stores.parquet import ParquetStore
from tldr_assets.tables.stories import STORIES
from tldr_assets_tests.frames import DAY, frame

ROWS = frame(STORIES, [{"content_id": "a", "story_id": "s"}])


@pytest.fixture
def store(tmp_path):
    store = ParquetStore(LocalFiles(tmp_path))
    store.write(STORIES, {DAY: ROWS}, {DAY: "1"})
    return store


def test_a_write_that_is_cut_short_leaves_the_old_rows_and_no_fingerprint(store, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(parquet, "write_frame", die)
    with pytest.raises(KeyboardInterrupt):
        store.write(STORIES, {DAY: STORIES.empty()}, {DAY: "3"})
    assert_frame_equal(store.read(STORIES, [DAY]), ROWS)
    assert store.fingerprints(STORIES)[DAY] == ""


def test_a_damaged_or_newer_file_is_named(store, tmp_path):
    path, buffer = tmp_path / f"tables/stories/{DAY}.parquet", io.BytesIO()
    pl.read_parquet(path).write_parquet(buffer, metadata={"tldr_assets_format": "99"})
    for data, cause in ((buffer.getvalue(), "newer tldr-assets"), (b"", "damaged")):
        path.write_bytes(data)
        with pytest.raises(StoreError, match=f"{DAY}.parquet .*{cause}"):
            store.read(STORIES, [DAY])
