"""The memory and time that `collect` takes for one large JSON Lines file, and for a tenth of it."""

import argparse
import sys
from datetime import timedelta

import orjson

from benchmarks.harness import generated
from benchmarks.harness.measuring import COMMAND, Measured, run
from benchmarks.harness.projects import ARTICLES, DAY, empty, workshop
from tldr_assets.project.folder import Project


def measure(megabytes: float, sentences: int, reuse_ids: bool) -> Measured:
    with workshop() as shop:
        empty(shop, home := shop.folder / "project")
        days = 0
        with (home / "data/inbox/articles.jsonl").open("wb") as file:
            while file.tell() < megabytes * 1e6:
                articles = generated.articles(DAY - timedelta(days), ARTICLES, days, sentences)
                for number, article in enumerate(articles, 0 if reuse_ids else days * ARTICLES):
                    file.write(orjson.dumps(article | {"id": number}) + b"\n")
                days += 1
        measured, rows = run(home, COMMAND, "collect"), days * ARTICLES
        if (landed := sum(day.items for day in Project(home).landing.days().values())) != rows:
            sys.exit(f"{landed:,} of {rows:,} rows landed")
    print(
        f"{megabytes:>6,.0f} MB, {rows:>9,} rows: {measured.seconds:6.1f} s, peak memory {measured.megabytes:,.0f} MB"
    )
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--sentences", type=int, default=36, help="in each article")
    parser.add_argument("--reuse-ids", action="store_true", help="number each day's rows from 0")
    options = parser.parse_args()
    small, large = (measure(options.megabytes / part, options.sentences, options.reuse_ids) for part in (10, 1))
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    print(f"Ten times the input takes {time:.1f}x the time and {memory:.2f}x the memory.")
    print(f"Peak memory is {large.megabytes / options.megabytes:.2f}x the file's size.")


if __name__ == "__main__":
    main()
