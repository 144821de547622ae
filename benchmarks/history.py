"""`run` for one new day after a year of history, against the same day after a week.

The week is the look-back, and both projects have the same one and the same map. The year's other days are small, and
were built by a backfill. Each run is a whole process on a fresh copy, and the two projects take turns.
"""

import argparse
import shutil
from pathlib import Path
from statistics import median

from benchmarks.harness.measuring import COMMAND, FailedError, Measured, run
from benchmarks.harness.projects import ARTICLES, DAY, SHORT_DAY, drop, empty, workshop

GOAL, WEEK = 1.2, 7


def one_more_day(project: Path, articles: int) -> Measured:
    home = shutil.copytree(project, project.with_name("copy"))
    run(home, COMMAND, "run")  # whatever a copy's first run costs is not the new day's
    drop(home, 0, articles)
    measured = run(home, COMMAND, "run")
    if f"Built {DAY}." not in measured.output or "Fitting the map" in measured.output:
        raise FailedError(f"It did something other than build one day:\n{measured.output}")
    shutil.rmtree(home)
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=ARTICLES, help="articles on the new day")
    parser.add_argument("--week-size", type=int, default=200, help="articles on each day of the look-back")
    parser.add_argument("--history-size", type=int, default=SHORT_DAY, help="articles on each day before that")
    parser.add_argument("--days", type=int, default=365, help="of history")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with workshop() as shop:
        empty(shop, week := shop.folder / "week")
        for days_ago in range(1, WEEK + 1):
            drop(week, days_ago, options.week_size)
        run(week, COMMAND, "run")
        year = shutil.copytree(week, shop.folder / "year")
        for days_ago in range(WEEK + 1, options.days + 1):
            drop(year, days_ago, options.history_size)
        run(year, COMMAND, "run")

        print(f"After {WEEK} days and after {options.days}: the median of {options.repeats}. The goal is {GOAL}x.")
        for articles in (options.size, SHORT_DAY):
            pairs = [(one_more_day(week, articles), one_more_day(year, articles)) for _ in range(options.repeats)]
            figures = []
            for field, form in (
                ("seconds", "{:.2f} s"),
                ("cpu_seconds", "{:.2f} s of CPU"),
                ("megabytes", "{:.0f} MB"),
            ):
                short, long = (median(getattr(each, field) for each in side) for side in zip(*pairs, strict=True))
                figures.append(f"{form.format(short)} and {form.format(long)} ({long / short:.2f}x)")
            print(f"{articles:>6,} articles: {'; '.join(figures)}")


if __name__ == "__main__":
    main()
