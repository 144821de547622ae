import csv
import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tldr_assets.project.lineage import RECIPES

DAY = "2026-12-07"


@pytest.mark.parametrize("table", RECIPES)
def test_every_table_exports_in_every_format(built_demo, table, tmp_path):
    stored = built_demo.load(table)
    for ending in ("parquet", "jsonl", "CSV"):
        built_demo.call("export", table, tmp_path / f"out.{ending}")
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), stored)
    assert len((tmp_path / "out.jsonl").read_bytes().splitlines()) == stored.height
    assert pl.read_csv(tmp_path / "out.CSV", infer_schema=False).shape == stored.shape


def test_dates_limit_an_export(built_demo, tmp_path):
    built_demo.call("export", "stories", tmp_path / "out.jsonl", "--from", "2026-3-7", "--to", "2026-03-20")
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert {row["day"] for row in rows} == {"2026-03-07", "2026-03-08"}


def test_text_that_looks_like_a_formula_stays_text_in_a_spreadsheet(home, tmp_path):
    home.drop(DAY, {"title": "=1+1", "text": "@home, -5 degrees", "category": "Weather"}).call("run")
    home.call("export", "content", tmp_path / "out.csv")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (row["title"], row["text"]) == ("'=1+1", "'@home, -5 degrees")
    assert json.loads(row["source_topics"]) == ["Weather"]


def test_an_unknown_format_is_refused(built_demo, tmp_path):
    assert ".jsonl, .csv, .parquet" in built_demo.call("export", "content", tmp_path / "out.doc", exit_code=1)
