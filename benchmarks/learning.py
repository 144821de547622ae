"""F1 on a labelled set's later days, with and without ratings of the entries shown on its first days."""

import argparse
import tempfile
from datetime import datetime, time
from pathlib import Path

import tldr_assets
from benchmarks.harness.generated import write_lines
from benchmarks.harness.labelled_set import Rows, mean_f1, read_set
from benchmarks.harness.measuring import COMMAND, run
from benchmarks.harness.projects import ask, configure
from tldr_assets.project.create import create_project
from tldr_assets.project.feedback import Feedback, add_feedback
from tldr_assets.project.folder import Project


def f1_from(home: Path, day: str, requests: Rows) -> float:
    ids = tldr_assets.load("content", day, home=home).select("day", "content_id", id="external_id")
    return mean_f1(
        tldr_assets.load("matches", day, home=home).join(ids, on=["day", "content_id"]), requests, set(ids["id"])
    )


def rate_entries(home: Path, first: str, last: str, requests: Rows) -> int:
    """Each is rated on its own day, by the labels."""
    ids = tldr_assets.load("content", first, last, home=home).select("day", "content_id", "external_id")
    shown = tldr_assets.load("report_entries", first, last, home=home).join(ids, on=["day", "content_id"])
    ratings = [
        Feedback(
            kind="useful" if label in requests[int(reader[1:])]["relevant"] else "not_relevant",
            article=content_id,
            reader=reader,
            day=day,
            given_at=datetime.combine(day, time(12)),
        )
        for day, reader, content_id, label in shown["day", "reader", "content_id", "external_id"].rows()
    ]
    return add_feedback(Project(home), ratings).new


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a labelled set, as harness/labelled_set.py describes")
    parser.add_argument("--rated-days", type=int, default=5)
    parser.add_argument("--at-once", action="store_true", help="rate all those days' reports, then run once")
    options = parser.parse_args()
    articles, requests = read_set(options.folder)
    days = sorted({article["date"] for article in articles})
    rated, later = days[: options.rated_days], days[options.rated_days]

    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        create_project(home)
        readers = [
            {"name": f"r{at}", "requests": [{"title": f"r{at}", "text": one["text"]}]}
            for at, one in enumerate(requests)
        ]
        ask(home, readers)
        configure(home)
        write_lines(home / "data/inbox/articles.jsonl", articles)
        run(home, COMMAND, "run")
        before, ratings = f1_from(home, later, requests), 0
        for first, last in [(rated[0], rated[-1])] if options.at_once else zip(rated, rated, strict=True):
            ratings += rate_entries(home, first, last, requests)
            run(home, COMMAND, "run")
        after = f1_from(home, later, requests)
    print(f"F1 from {later} on: {before:.3f} unrated, {after:.3f} after {ratings:,} ratings ({after / before:.2f}x)")


if __name__ == "__main__":
    main()
