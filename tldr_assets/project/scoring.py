"""One stored article's score for each of a reader's requests."""

from dataclasses import dataclass

import polars as pl

from tldr_assets.project.build import Build
from tldr_assets.project.finding import Found, read_day
from tldr_assets.project.folder import Project
from tldr_assets.project.matching import match_stored_day
from tldr_assets.tables.matching import MATCHES, REQUESTS


@dataclass(frozen=True)
class Score:
    """`margin` is the score less the request's cut."""

    request: str
    score: float
    margin: float
    relevant: bool
    blocked_by: str | None
    why: str


def scores_of(project: Project, article: Found, reader: str) -> tuple[Score, ...]:
    """The best first. Only a day's best articles have stored scores, so another's are worked out again."""
    own = pl.col("reader") == reader, pl.col("content_id") == article.content_id
    rows = read_day(project, MATCHES, article.day).filter(own)
    unscored = read_day(project, REQUESTS, article.day).filter(reader=reader).join(rows, on="request", how="anti")
    if unscored.height:
        again = match_stored_day(Build(project), article.day, requests=unscored, also=[article.content_id])
        # What isn't stored was not relevant when the day was built, whatever the settings are now.
        rows = rows.vstack(again.filter(own).with_columns(relevant=False))
    best_first = rows.sort("relevant", "margin", "request", descending=[True, True, False])
    return tuple(Score(*row) for row in best_first.select(*Score.__annotations__).rows())
