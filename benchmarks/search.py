"""A warm search over generated articles, against the limit of 100 ms; and the command, from a cold start.

    python benchmarks/search.py [--size 100000] [--per-day 1000]

Each article has 300 words drawn by Zipf's law and a random vector. Queries go through the real model.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import to_column
from tldr_assets.briefing.search_index import index_articles
from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project
from tldr_assets.project.search import Searcher
from tldr_assets.tables.features import SEARCH_INDEX

LIMIT_MS = 100
WORDS, VOCABULARY, QUERIES = 300, 200_000, 50
random = np.random.default_rng(0)


def words(number: int) -> pl.Series:
    return "w" + pl.Series((VOCABULARY ** random.random(number)).astype(np.int64)).cast(pl.String)


def store_day(project: Project, day: date, size: int, dimensions: int) -> None:
    ids = pl.Series("content_id", [f"{day}-{number:06}" for number in range(size)])
    used = pl.DataFrame({"content_id": ids.gather(np.arange(size).repeat(WORDS)), "terms": words(size * WORDS)})
    terms = used.group_by("content_id", "terms").agg(counts=pl.len()).group_by("content_id").all().sort("content_id")
    content = terms.select(
        "content_id",
        title=pl.col("terms").list.head(10).list.join(" "),
        text=pl.col("terms").list.join(" "),
        source=pl.format("Outlet {}", pl.int_range(size) % 50),
        url="https://news.example/" + pl.col("content_id"),
        published_at=None,
    )
    vectors = random.standard_normal((size, dimensions), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    embeddings = content.select("content_id", to_column(vectors), day=day, model=pl.lit(project.encoder.identity))
    row = index_articles(content, embeddings, terms)
    project.store(SEARCH_INDEX.role).write(SEARCH_INDEX, {day: row}, {day: "generated"})


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--per-day", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        create_project(Path(home))
        project = Project(home)
        dimensions = project.encoder.encode(["any text"]).shape[1]
        days = [date(2024, 1, 1) + timedelta(number) for number in range(options.size // options.per_day)]
        for day in days:
            store_day(project, day, options.per_day, dimensions)
        print(f"{len(days) * options.per_day:,} articles on {len(days):,} days")

        searcher = Searcher(project)
        searches = {
            "text": lambda: searcher.search(" ".join(words(6))),
            "text and source": lambda: searcher.search(" ".join(words(6)), sources="Outlet 7"),
            "more like this": lambda: searcher.search(like=f"{days[0]}-{random.integers(options.per_day):06}"),
        }
        for name, search in searches.items():
            assert search().height == 10
            median, p95 = np.percentile([milliseconds(search) for _ in range(QUERIES)], [50, 95])
            print(f"{name:16} median {median:5.1f} ms, p95 {p95:5.1f} ms: {p95 / LIMIT_MS:.2f} of the limit")
        command = [Path(sys.executable).with_name("tldr-assets"), "--home", home, "search", "w1 w500"]
        print(
            f"cold command     {milliseconds(lambda: subprocess.run(command, check=True, capture_output=True)):.0f} ms"
        )


if __name__ == "__main__":
    main()
