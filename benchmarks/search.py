"""A warm search over generated articles, against the limit of 100 ms.

Each article has 300 words drawn by Zipf's law and a random vector. Queries go through the real model.
"""

import argparse
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks.harness.measuring import seconds
from benchmarks.harness.searchable import random, store_day, words
from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project
from tldr_assets.project.search import Searcher

LIMIT_MS = 100
QUERIES = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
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
            median, p95 = np.percentile([1000 * seconds(search) for _ in range(QUERIES)], [50, 95])
            print(f"{name:16} median {median:5.1f} ms, p95 {p95:5.1f} ms: {p95 / LIMIT_MS:.2f} of the limit")


if __name__ == "__main__":
    main()
