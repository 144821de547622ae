from datetime import date

import polars as pl

from tldr_assets.briefing.embed import embed_articles
from tldr_assets.briefing.search_index import index_articles
from tldr_assets.briefing.terms import article_terms
from tldr_assets.pipeline.declare import all_days, each_day
from tldr_assets.pipeline.step import Step
from tldr_assets.project.cluster.models import article_encoder
from tldr_assets.tables.features import EMBEDDINGS, SEARCH_INDEX, TERMS


@all_days(EMBEDDINGS, "onnx")
def embeddings(step: Step, content: pl.DataFrame) -> pl.DataFrame:
    """Its meaning as a vector. Vectors that the day already has are kept, so only new text is encoded."""
    if content.is_empty():
        return EMBEDDINGS.empty()
    encoder = article_encoder(step.project, step.mapper)
    return embed_articles(content, encoder, known=step.build.read(EMBEDDINGS, step.days))


@all_days(TERMS, priority=1)
def terms(step: Step, content: pl.DataFrame) -> pl.DataFrame:
    """Its words, stemmed and counted, for matching and for grouping stories."""
    return article_terms(content)


@each_day(SEARCH_INDEX, "faiss")
def search_index(
    step: Step, day: date, content: pl.DataFrame, embeddings: pl.DataFrame, terms: pl.DataFrame
) -> pl.DataFrame:
    """The day's vectors and words, ready to search."""
    return index_articles(content, embeddings, terms)
