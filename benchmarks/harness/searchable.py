"""Days of the search index alone, with a real archive's vocabulary: words by Zipf's law, and random vectors."""

from datetime import date

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import to_column
from tldr_assets.briefing.search_index import index_articles
from tldr_assets.project.folder import Project
from tldr_assets.tables.features import SEARCH_INDEX

WORDS, VOCABULARY = 300, 200_000
random = np.random.default_rng(0)


def words(number: int) -> pl.Series:
    return "w" + pl.Series((VOCABULARY ** random.random(number)).astype(np.int64)).cast(pl.String)


def store_day(project: Project, day: date, size: int, dimensions: int) -> None:
    ids = pl.Series("content_id", [f"{day}-{number:06}" for number in range(size)])
    used = pl.DataFrame({"content_id": ids.gather(np.arange(size).repeat(WORDS)), "terms": words(size * WORDS)})
    terms = used.group_by("content_id", "terms").agg(counts=pl.len()).group_by("content_id").all().sort("content_id")
    content = terms.select(
        "content_id",
        title=pl.col("terms").list.head(10).list.join(" "),
        text=pl.col("terms").list.join(" "),
        source=pl.format("Outlet {}", pl.int_range(size) % 50),
        url="https://news.example/" + pl.col("content_id"),
        published_at=None,
    )
    vectors = random.standard_normal((size, dimensions), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    embeddings = content.select("content_id", to_column(vectors), day=day, model=pl.lit(project.encoder.identity))
    row = index_articles(content, embeddings, terms)
    project.store(SEARCH_INDEX.role).write(SEARCH_INDEX, {day: row}, {day: "generated"})
