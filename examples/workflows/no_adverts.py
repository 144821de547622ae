"""An enrichment step: drop sponsored posts before anything is matched, and note each article's length."""

import polars as pl

from tldr_assets import Workflow


class NoAdverts(Workflow):
    def workflow(self, frame: pl.DataFrame) -> pl.DataFrame:
        articles = frame.filter(~pl.col("title").str.contains("(?i)^sponsored"))
        return articles.with_columns(words=pl.col("text").str.count_matches(r"\S+"))
