"""Reports against evaluation keys. A measure with nothing to measure is null, never 0 or 1."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

import polars as pl

from tldr_assets.briefing.embed import Encoder, Vectors
from tldr_assets.tables.evaluation import COUNTS, EVALUATION, MEASURES

_RANKS = 10

Row = dict[str, Any]


class Wanted(NamedTuple):
    score: float
    text: str


def evaluate_day(
    day: date,
    keys: dict[tuple[str, str], dict[str, Wanted]],
    encoder: Encoder,
    *,
    requests: pl.DataFrame,
    matches: pl.DataFrame,
    stories: pl.DataFrame,
    report_entries: pl.DataFrame,
    content: pl.DataFrame,
) -> pl.DataFrame:
    """Rows of `evaluation`. `keys` has, for each reader and request to judge, its wanted articles by `content_id`."""
    ranked = (
        matches.filter(pl.col("blocked_by").is_null())
        .sort("score", "content_id", descending=[True, False])
        .rows_by_key(["reader", "request"], named=True)
    )
    queries = {(reader, title): query for reader, title, query in requests["reader", "request", "query"].rows()}
    story_of = dict(stories["content_id", "story_id"].rows())
    lengths = content.select("content_id", length=pl.col("text").str.len_chars())
    shown = report_entries.join(lengths, on="content_id").sort("rank").rows_by_key("reader", named=True)
    vector_of = cache(lambda text: encoder.encode([text])[0])

    rows = []
    for (reader, request), wanted in keys.items():
        found = ranked.get((reader, request), [])
        entries = shown.get(reader, [])
        own = [entry for entry in entries if entry["request"] == request and entry["length"]]
        relevant = {story_of[row["content_id"]] for row in found if row["relevant"]}
        by_story = {story_of[key]: wanted[key] for key in sorted(wanted, key=lambda key: (wanted[key], key))}
        rows.append(
            {"day": day, "reader": reader, "request": request}
            | _decisions(found, wanted)
            | {
                "ndcg": _ndcg([row["content_id"] for row in found], wanted),
                "focus": _mean(_focus(request, queries[reader, request], entries, relevant, by_story, vector_of)),
                "reduction": _mean(max(0, 1 - len(entry["summary"]) / entry["length"]) for entry in own),
            }
        )
    return EVALUATION.conform(_with_shares(pl.DataFrame(rows, schema=EVALUATION.schema)))


def sum_up(evaluation: pl.DataFrame) -> pl.DataFrame:
    """A row per request. Precision, recall and F1 come from its summed counts; the rest are means over its days."""
    totals = evaluation.group_by("reader", "request").agg(pl.col(COUNTS).sum(), pl.col(MEASURES).mean())
    return _with_shares(totals).sort("reader", "request")


def overall(evaluation: pl.DataFrame) -> dict[str, float]:
    """Each measure's mean over the requests that have it."""
    means = sum_up(evaluation).select(MEASURES).mean().row(0, named=True)
    return {name: value for name, value in means.items() if value is not None}


def _with_shares(counted: pl.DataFrame) -> pl.DataFrame:
    found, extra, missed = map(pl.col, COUNTS)
    return counted.with_columns(
        precision=(found / (found + extra)).fill_nan(None),
        recall=(found / (found + missed)).fill_nan(None),
        f1=(2 * found / (2 * found + extra + missed)).fill_nan(None),
    )


def _decisions(ranked: list[Row], wanted: dict[str, Wanted]) -> Row:
    # A score on the keys' scale: 0.5 at the request's cut, and 1 at twice that.
    chosen = {
        row["content_id"]: min(1, row["score"] / (2 * (row["score"] - row["margin"])))
        for row in ranked
        if row["relevant"]
    }
    gaps = defaultdict(float, chosen)
    for content_id, key in wanted.items():
        gaps[content_id] -= key.score
    found = len(chosen.keys() & wanted.keys())
    counts = {"found": found, "extra": len(chosen) - found, "missed": len(wanted) - found}
    return counts | {"selection": _mean(1 - abs(gap) for gap in gaps.values())}


def _ndcg(ranking: list[str], wanted: dict[str, Wanted]) -> float | None:
    def gain(scores: list[float]) -> float:
        return sum(score / math.log2(rank + 2) for rank, score in enumerate(scores[:_RANKS]))

    best = gain(sorted((key.score for key in wanted.values()), reverse=True))
    return gain([wanted[key].score if key in wanted else 0 for key in ranking]) / best if best else None


def _focus(
    request: str,
    query: str,
    entries: list[Row],
    relevant: set[str],
    wanted: dict[str, Wanted],
    vector_of: Callable[[str], Vectors],
) -> Iterator[float]:
    """By story. One that was told under another request counts, and one left out as a repeat is no miss."""

    def cosine(one: str, other: str) -> float:
        return min(max(float(vector_of(one) @ vector_of(other)), 0), 1)

    for entry in entries:
        if key := wanted.get(entry["story_id"]):
            yield cosine(entry["summary"], key.text or query)
        elif entry["request"] == request:
            yield 1 - cosine(entry["summary"], query)
    yield from (0 for _ in wanted.keys() - relevant - {entry["story_id"] for entry in entries})


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
