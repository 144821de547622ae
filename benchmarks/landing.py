"""The memory and time that landing one large JSON Lines file takes.

uv run benchmarks/landing.py --megabytes 1000
uv run benchmarks/landing.py --megabytes 250 --words 100 --reuse-ids
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import orjson

from tldr_assets.project.collecting import collect_files
from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project

ROWS_A_DAY = 1000


def write_articles(path: Path, megabytes: float, words: int, reuse_ids: bool) -> int:
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(2, 9))) for _ in range(20_000)]
    sentences = [" ".join(chance.choices(vocabulary, k=20)).capitalize() + "." for _ in range(50_000)]
    rows = 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            article = {
                "id": rows % ROWS_A_DAY if reuse_ids else rows,
                "title": " ".join(chance.choices(vocabulary, k=8)),
                "text": " ".join(chance.choices(sentences, k=max(words // 20, 1))),
                "date": date(2015, 1, 1) + timedelta(rows // ROWS_A_DAY),
            }
            file.write(orjson.dumps(article) + b"\n")
            rows += 1
    return rows


def land(home: Path) -> None:
    """In a process of its own, so that its peak is only what landing takes."""
    started = time.perf_counter()
    new = collect_files(Project(home)).new
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(new, time.perf_counter() - started, peak)


def measure(megabytes: float, words: int, reuse_ids: bool) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        create_project(home := Path(scratch))
        rows = write_articles(home / "data/inbox/articles.jsonl", megabytes, words, reuse_ids)
        printed = subprocess.run([sys.executable, __file__, "--land", home], check=True, stdout=subprocess.PIPE).stdout
    new, seconds, peak = map(float, printed.split())
    if new != rows:
        sys.exit(f"{new:,.0f} of {rows:,} rows landed")
    print(f"{megabytes:>6,.0f} MB, {rows:>9,} rows: {seconds:6.1f} s, peak memory {peak / 1e6:,.0f} MB")
    return seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--words", type=int, default=500, help="in each article")
    parser.add_argument("--reuse-ids", action="store_true", help="number each day's rows from 0")
    parser.add_argument("--land", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.land:
        land(options.land)
        return
    small, large = (measure(options.megabytes / part, options.words, options.reuse_ids) for part in (10, 1))
    print(f"Ten times the input takes {large[0] / small[0]:.1f}x the time and {large[1] / small[1]:.2f}x the memory.")
    print(f"Peak memory is {large[1] / 1e6 / options.megabytes:.2f}x the file's size.")


if __name__ == "__main__":
    main()
