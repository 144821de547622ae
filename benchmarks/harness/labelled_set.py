"""A labelled set, and the measures that the matching and learning benchmarks share.

Its folder has articles.jsonl.gz (id, date, title, text) and labels.json: {"requests": [{"text", "relevant": [id]}]}.
"""

import gzip
import json
from pathlib import Path
from statistics import fmean
from typing import Any

import polars as pl

Rows = list[dict[str, Any]]


def read_articles(path: Path) -> Rows:
    with gzip.open(path) as file:
        return [json.loads(line) for line in file]


def read_set(folder: Path) -> tuple[Rows, Rows]:
    return read_articles(folder / "articles.jsonl.gz"), json.loads((folder / "labels.json").read_text())["requests"]


def mean_f1(matches: pl.DataFrame, requests: Rows, ids: set[str]) -> float:
    """Over the requests, of the articles with those ids. Request N belongs to the reader `rN`."""
    scores = []
    for number, request in enumerate(requests):
        found = set(matches.filter("relevant", reader=f"r{number}")["id"]) & ids
        wanted = set(request["relevant"]) & ids
        scores.append(2 * len(found & wanted) / (len(found) + len(wanted)) if found or wanted else 1)
    return fmean(scores)
