"""The project's encoder, and what keeps vectors from two models apart."""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING

import polars as pl

from tldr_assets.briefing.embed import Encoder, embed_articles, full_text
from tldr_assets.digest import digest
from tldr_assets.project.remembering import once_per_build
from tldr_assets.sources.landing import LandedDay
from tldr_assets.sources.models import folder_version, open_encoder
from tldr_assets.stores.formats import read_frame, write_frame
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.matching import REQUESTS
from tldr_assets.tables.table import Table

if TYPE_CHECKING:
    from tldr_assets.project.build import Build
    from tldr_assets.project.folder import Project

_FITS = "models/tfidf"
_FITTED_ON_AT_MOST = 10_000


@once_per_build
def vector_space(build: "Build") -> str:
    """Changes when stored vectors must be made again. It loads no model."""
    settings = build.settings.embeddings
    if settings.method == "tfidf":
        return _fit_name(build.project, build.landed)
    return digest(repr(settings), folder_version(settings.model, build.project.home))


def map_basis(build: "Build") -> str:
    """Changes when the map must be fitted again."""
    return digest(vector_space(build), repr(build.settings.map))


def project_encoder(project: "Project") -> Encoder:
    if project.settings.embeddings.method != "tfidf":
        return open_encoder(project.settings.embeddings, project.home, project.settings.device)
    from tldr_assets.briefing.tfidf import TfidfEncoder, fit_tfidf

    with project.lock("tfidf"):
        landed = project.landing.days()
        name = f"{_FITS}/{_fit_name(project, landed)}.parquet"
        if (fit := read_frame(project.lake, name)) is None:
            fit = fit_tfidf(_sample(project, landed), project.settings.embeddings.dimensions)
            write_frame(project.lake, name, fit)
    return TfidfEncoder(fit)


def in_current_space(build: "Build", table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """Stored rows, with any vectors that another model may have made encoded again, in memory.

    A run of chosen days or assets reads others that it doesn't rebuild. They stay stale until a run does.
    """
    if rows.is_empty() or table not in (EMBEDDINGS, REQUESTS) or "model" not in rows.columns:
        return rows
    encoder = build.project.encoder
    if rows["model"].eq_missing(encoder.identity).all():
        return rows
    if table is REQUESTS:
        from tldr_assets.briefing.matching import embed_requests

        return table.conform(embed_requests(rows, encoder))
    content = build.read(CONTENT, rows["day"].unique().to_list()).join(rows, on=table.stored_key, how="semi")
    return table.conform(embed_articles(content, encoder, known=rows))


def _fit_name(project: "Project", landed: Mapping[date, LandedDay]) -> str:
    """A fit on a few articles won't do for many, so each power of ten has its own, until the sample is full."""
    settings = project.settings.embeddings
    items = min(sum(day.items for day in landed.values()), _FITTED_ON_AT_MOST)
    return f"{settings.fit}-{settings.dimensions}-{10 ** (len(str(items)) - 1)}"


def _sample(project: "Project", landed: Mapping[date, LandedDay]) -> pl.Series:
    """Ids are hashes, so the lowest are a fair sample."""
    from tldr_assets.briefing.clean import clean_articles

    sample = CONTENT.empty().select("content_id", "day", text=full_text())
    for day in landed:
        articles = clean_articles(project.landing.read([day])).select("content_id", "day", text=full_text())
        sample = pl.concat([sample, articles]).bottom_k(_FITTED_ON_AT_MOST, by=["content_id", "day"])
    return sample["text"]
