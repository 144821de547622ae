"""`why` over a large archive, against reading every stored article once. One built day is copied to the others."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import polars as pl

import tldr_assets
from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project
from tldr_assets.project.why import explain
from tldr_assets.sources.landing import LANDED_SCHEMA
from tldr_assets.stores.formats import read_frame
from tldr_assets.tables import table_named

FIRST = date(2025, 1, 1)
PER_DAY = 1000
WORDS = ("port", "oil", "wheat", "court", "vote", "storm", "rail", "bank", "school", "strike", "ferry", "mine")
COPIED = ("content", "embeddings", "terms", "mentions", "requests", "matches", "stories", "report_entries")


def build_one_day(home: Path) -> None:
    chance = random.Random(0)
    create_project(home)
    (home / "tldr.yaml").write_text(json.dumps({"map": {"min_articles": 1_000_000}}))
    readers = [{"name": "desk", "requests": [{"title": "Opera", "text": "Opera singers and conductors."}]}]
    (home / "readers.yaml").write_text(json.dumps({"readers": readers}))
    with (home / "data/inbox/day.jsonl").open("w") as file:
        for number in range(PER_DAY):
            text = " ".join(f"{chance.choice(WORDS)}{chance.randrange(500)}" for _ in range(300))
            article = {"title": f"Item {number} of", "text": text, "url": f"https://news.example/{number}/"}
            print(json.dumps(article | {"date": str(FIRST)}), file=file)
    subprocess.run([Path(sys.executable).with_name("tldr-assets"), "run", "--home", home], check=True)


def moved(rows: pl.DataFrame, offset: int) -> pl.DataFrame:
    own = [pl.col(name) + f"d{offset}" for name in ("content_id", "story_id", "title", "url") if name in rows.columns]
    return rows.with_columns(*own, day=FIRST + timedelta(offset))


def copy_days(project: Project, days: int) -> None:
    landed = read_frame(project.lake, project.landing.segments(FIRST)[0].name, LANDED_SCHEMA.names())
    assert landed is not None
    for offset in range(1, days):
        day = FIRST + timedelta(offset)
        project.landing.add_items(day, moved(landed, offset))
        for table in map(table_named, COPIED):
            store = project.store(table.role)
            store.write(table, {day: moved(store.read(table, [FIRST]), offset)}, {day: "copied"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="stored articles, at least 2,000")
    days = parser.parse_args().size // PER_DAY
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        build_one_day(home)
        copy_days(Project(home), days)
        start = time.perf_counter()
        articles = tldr_assets.load("content", home=home).height
        reading = time.perf_counter() - start
        print(f"reading {articles:,} articles: {reading:.2f} s")
        for citation in (f"https://news.example/7/d{days - 1}", f"item 7 ofd{days // 2}", "No such title"):
            start = time.perf_counter()
            verdict = explain(Project(home), citation)[0].verdict
            seconds = time.perf_counter() - start
            print(f"{verdict:<16}{seconds:.2f} s  {seconds / reading:.1f}x  {citation}")


if __name__ == "__main__":
    main()
