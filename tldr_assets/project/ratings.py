"""The feedback that a day learns from: what was given before it, with the rated articles as they now read."""

from collections import defaultdict
from datetime import date
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from tldr_assets.briefing.embed import Vectors, embed_articles, to_matrix
from tldr_assets.digest import digest
from tldr_assets.project.feedback import read_feedback
from tldr_assets.project.remembering import once_per_build
from tldr_assets.stores.formats import read_frame, write_frame
from tldr_assets.tables.features import EMBEDDINGS, TERMS

if TYPE_CHECKING:
    from tldr_assets.project.build import Build

# For each request. Tastes drift, and the work must not grow with the years.
_LATEST_RATINGS, _LATEST_CLICKS = 150, 50
# The cosine below which a new wording is another subject, and that above which a new title is the same request.
_OTHER_SUBJECT, _SAME_REQUEST = 0.25, 0.7
_CACHE = "cache/rated_articles.parquet"
_ARTICLE = ["day", "content_id"]
_FEATURES = pl.Schema({**EMBEDDINGS.schema, **TERMS.schema, "version": pl.String()})


class Rating(NamedTuple):
    reader: str
    request: str
    asked: str
    kind: str
    day: date
    content_id: str


class Ratings:
    def __init__(self, build: "Build") -> None:
        self._project, self.landed = build.project, build.landed
        self._given = [
            (
                date.fromisoformat(entry["given_at"][:10]),
                Rating._make({**entry, "day": date.fromisoformat(entry["day"])}[name] for name in Rating._fields),
            )
            for entry in read_feedback(build.project)
            if entry["content_id"]
        ]

    def version_before(self, day: date) -> str:
        """It covers the rated articles' days, since a revised or forgotten article teaches something else."""
        return next((version for given_on, version in reversed(self._versions.items()) if given_on < day), "")

    def for_day(self, day: date, requests: pl.DataFrame, *, remember: bool = True) -> pl.DataFrame | None:
        """As `match_day` takes them. With `remember`, the rated articles' features are kept for the next build."""
        readers = set(requests["reader"])
        if not (standing := [rating for rating in self._standing_before(day) if rating.reader in readers]):
            return None
        ratings = pl.DataFrame(standing)
        features = self._features_of(ratings.select(_ARTICLE).unique(), remember=remember)
        return (
            ratings.join(self._heirs(ratings, requests), on=["reader", "request", "asked"])
            .join(features, on=_ARTICLE)
            .sort("reader", "heir", *_ARTICLE, "kind")
            .select("reader", "kind", "vector", "terms", "counts", request="heir")
        )

    @cached_property
    def _versions(self) -> dict[date, str]:
        versions, version = {}, ""
        for given_on, rating in self._given:
            versions[given_on] = version = digest(version, *rating, self.landed.get(rating.day))
        return versions

    def _standing_before(self, day: date) -> list[Rating]:
        """Each article's latest rating or, if it has none, its click."""
        standing: dict[tuple[str, str, date, str], Rating] = {}
        for given_on, rating in self._given:
            key = rating.reader, rating.request, rating.day, rating.content_id
            if given_on < day and not (rating.kind == "click" and key in standing):
                standing.pop(key, None)
                standing[key] = rating
        groups = defaultdict(list)
        for rating in standing.values():
            groups[rating.reader, rating.request, rating.kind == "click"].append(rating)
        latest = (group[-(_LATEST_CLICKS if clicks else _LATEST_RATINGS) :] for (*_, clicks), group in groups.items())
        return list(chain.from_iterable(latest))

    def _heirs(self, ratings: pl.DataFrame, requests: pl.DataFrame) -> pl.DataFrame:
        """For each wording that was rated, the request that it has become, if any."""
        rated = ratings.select("reader", "request", "asked").unique()
        current = requests.select("reader", "text", heir="request")
        pairs = rated.join(current, on="reader").with_columns(titled=pl.col("request") == pl.col("heir"))
        pairs = pairs.filter(pl.col("titled") | ~pl.col("titled").any().over(rated.columns))
        edited = pairs.filter(pl.col("asked") != pl.col("text"))
        pairs = pairs.filter(pl.col("asked") == pl.col("text")).with_columns(cosine=pl.lit(1, pl.Float32))
        if edited.height:
            then, now = (self._meanings(edited, *columns) for columns in (("request", "asked"), ("heir", "text")))
            pairs = pairs.vstack(edited.with_columns(cosine=pl.Series((then * now).sum(axis=1))))
        return (
            pairs.filter(pl.col("cosine") >= pl.when("titled").then(_OTHER_SUBJECT).otherwise(_SAME_REQUEST))
            .sort("cosine", "heir")
            .unique(rated.columns, keep="last")
            .select(*rated.columns, "heir")
        )

    def _meanings(self, pairs: pl.DataFrame, title: str, text: str) -> Vectors:
        from tldr_assets.briefing.matching import embed_requests

        return to_matrix(embed_requests(pairs.select(request=title, text=text), self._project.encoder)["vector"])

    @cached_property
    def _features(self) -> pl.DataFrame:
        stored = read_frame(self._project.lake, _CACHE)
        return stored if stored is not None and stored.schema == _FEATURES else _FEATURES.to_frame()

    def _features_of(self, articles: pl.DataFrame, *, remember: bool) -> pl.DataFrame:
        """From what landed, not from other days' tables, so the order in which days are built doesn't matter."""
        from tldr_assets.briefing.clean import clean_articles
        from tldr_assets.briefing.terms import article_terms
        from tldr_assets.project.fingerprints import code_version  # it imports the recipes, which import this module

        project, encoder = self._project, self._project.encoder
        versions = pl.DataFrame(
            [(day, digest(code_version(), encoder.identity, landed.version)) for day, landed in self.landed.items()],
            {"day": pl.Date, "version": pl.String},
            orient="row",
        )
        current = [self._features.join(versions, on=versions.columns, how="semi")]
        missing = articles.join(versions, on="day").join(current[0], on=_ARTICLE, how="anti")
        for (day,), wanted in missing.partition_by("day", as_dict=True).items():
            content = clean_articles(project.landing.read([day]).join(wanted, on=_ARTICLE, how="semi"))
            known = pl.concat([project.read(EMBEDDINGS, [day]), self._features[EMBEDDINGS.schema.names()]])
            found = embed_articles(content, encoder, known).join(article_terms(content), on=_ARTICLE)
            # A forgotten article keeps an empty row, so that it isn't looked for again.
            current.append(wanted.join(found, on=_ARTICLE, how="left").select(_FEATURES.names()))
        before, self._features = self._features, pl.concat(current, how="vertical_relaxed")
        if remember and (missing.height or self._features.height != before.height):
            write_frame(project.lake, _CACHE, self._features)
        return self._features.drop_nulls("vector")


ratings_of = once_per_build(Ratings)
