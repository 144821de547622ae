"""An alert in the manner of CLX: names that are in the news far more often than on the days before."""

import polars as pl

from tldr_assets import Workflow


class UnusualCounts(Workflow):
    threshold = 3.0

    def workflow(self, frame: pl.DataFrame) -> pl.DataFrame:
        counts = frame.group_by("day", "text").agg(articles=pl.col("content_id").n_unique())
        today = counts.filter(day=self.day)
        earlier_days = counts.filter(pl.col("day") < self.day).select("day").unique()
        # A day on which a name wasn't mentioned counts as a zero.
        history = today.select("text").join(earlier_days, how="cross").join(counts, on=["day", "text"], how="left")
        articles = pl.col("articles").fill_null(0)
        usual = history.group_by("text").agg(mean=articles.mean(), spread=articles.std().fill_null(0).clip(1))
        scored = today.join(usual, on="text").with_columns(z=(pl.col("articles") - pl.col("mean")) / pl.col("spread"))
        return scored.filter(pl.col("z") >= self.threshold).select("text", "articles", "mean", "z").sort("text")
