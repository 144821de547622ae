"""`tldr-assets backtest`, as a whole process, against building one day. That day is copied to the others."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

import polars as pl

from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project
from tldr_assets.tables import table_named

FIRST = date(2025, 1, 1)
SUBJECTS = (
    "Crude oil prices rose after OPEC cut output",
    "Dock workers went on strike at the port",
    "Wheat harvests fell",
)
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
COPIED = ("content", "embeddings", "terms", "mentions", "requests", "matches", "stories", "report_entries")


def write_articles(path: Path, size: int) -> None:
    """Of 400 words each, with Zipf's frequencies. One in a hundred is on each subject."""
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(40_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with path.open("w") as file:
        for number in range(size):
            title, *body = (" ".join(chance.choices(words, cum_weights=weights, k=16)).capitalize() for _ in range(25))
            if number % 100 < len(SUBJECTS):
                title = f"{SUBJECTS[number % 100]} in {chance.choice(words).title()}"
            print(json.dumps({"date": str(FIRST), "title": title, "text": ". ".join([title, *body]) + "."}), file=file)


def timed(home: Path, *arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    command = [str(Path(sys.executable).with_name("tldr-assets")), "--home", str(home), *arguments]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - start, printed.partition("\n")[0]


def copy_days(project: Project, days: int) -> None:
    """Each story follows its copy of the day before, and each article has a new opening, so all are updates."""
    stories = project.store("warehouse").read(table_named("stories"), [FIRST])["story_id"].unique()
    for offset in range(1, days):
        day = FIRST + timedelta(offset)
        copies = {}
        for table in map(table_named, COPIED):
            rows = project.store(table.role).read(table, [FIRST])
            own = [pl.col(name) + f"d{offset}" for name in ("content_id", "story_id", "digest") if name in rows.columns]
            copies[table] = rows.with_columns(*own, day=day)
        content = table_named("content")
        copies[content] = copies[content].with_columns(text=f"The toll reached {offset} on the day. " + pl.col("text"))
        earlier = stories + f"d{offset - 1}" if offset > 1 else stories
        links = pl.DataFrame({"story_id": stories + f"d{offset}", "earlier_story_id": earlier})
        copies[table_named("story_links")] = links.with_columns(day=day, earlier_day=day - timedelta(1), similarity=1.0)
        for table, rows in copies.items():
            project.store(table.role).write(table, {day: table.conform(rows)}, {day: "copied"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="articles a day")
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--keep", type=Path, help="a folder to build the project in and leave")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = options.keep or Path(scratch, "home")
        create_project(home)
        (home / "tldr.yaml").write_text(json.dumps({"map": {"min_articles": 1_000_000}}))
        (home / "readers.yaml").write_text(json.dumps({"readers": [{"name": "desk", "requests": ["Oil prices"]}]}))
        write_articles(home / "data/inbox/day.jsonl", options.size)
        building, _ = timed(home, "run")
        copy_days(Project(home), options.days)
        seconds, result = timed(home, "backtest", "Strikes at ports", "--from", str(FIRST))
    print(result)
    print(f"{options.days} days of {options.size:,}: {seconds:.2f} s, {seconds / building:.2f}x building one day")


if __name__ == "__main__":
    main()
