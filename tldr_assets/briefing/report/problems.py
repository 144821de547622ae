"""The files and sources that a report may be missing news from."""

import re
from math import inf

import polars as pl

from tldr_assets.briefing.report.document import Problem


def find_problems(source_health: pl.DataFrame, refusals: pl.DataFrame) -> tuple[Problem, ...]:
    """Failed sources, then stale ones, then each origin of refusals with its first as the example."""
    unwell = source_health.filter(pl.col("status").is_in(["failed", "stale"])).sort("status", "source", "origin")
    problems = [
        Problem(source, cause or status, kind=status, last_success=last_success)
        for source, cause, status, last_success in unwell["source", "cause", "status", "last_success"].rows()
    ]
    names = dict(source_health["origin", "source"].rows())
    for origin, rows in sorted(refusals["origin", "place", "cause", "items"].rows_by_key("origin").items()):
        place, cause, _ = min(rows, key=lambda row: _reading_order(row[0]))
        refused = sum(items or 1 for place, _, items in rows if place)
        problems.append(Problem(names.get(origin, origin), f"{place}: {cause}" if place else cause, refused))
    return tuple(problems)


def _reading_order(place: str) -> tuple[bool, list[float], str]:
    """The whole file, then line 9 before line 10, then places without a number."""
    return bool(place), [float(number) for number in re.findall(r"\d+", place)] or [inf], place
