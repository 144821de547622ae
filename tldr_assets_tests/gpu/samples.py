import numpy as np
import polars as pl

from tldr_assets.briefing.embed import to_column
from tldr_assets.briefing.search_index import index_articles
from tldr_assets.briefing.terms import article_terms
from tldr_assets_tests.frames import articles
from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD

TEXTS = ["Crude oil prices rose.", "Crude oil prices fell.", "The choir sang at the cathedral. " * 200]
TEXTS += [article["text"] for article in (OIL_CUT, OIL_FIELD, MATCH)]


def unit_vectors(count, seed):
    vectors = np.random.default_rng(seed).standard_normal((count, 32), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def index_row(count):
    content = articles(*(f"Article {number}" for number in range(count)))
    embeddings = content.select("day", "content_id", to_column(unit_vectors(count, seed=0)), model=pl.lit("random"))
    return index_articles(content, embeddings, article_terms(content))
