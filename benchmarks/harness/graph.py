"""Days of the graph, built by the product's own code from generated articles, names, matches and entries."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

import numpy as np
import polars as pl

from tldr_assets.briefing.graph import GraphInputs, graph_of_day
from tldr_assets.tables import table_named
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES

NAMES_PER_ARTICLE = 16
REQUESTS = 100


def graph_days(days: Sequence[date], articles: int) -> Iterator[tuple[date, pl.DataFrame, pl.DataFrame]]:
    """Each day with its nodes and edges. Names follow Zipf's law, so `Name 1` is in most articles."""
    random, mentions = np.random.default_rng(0), table_named("mentions").empty()
    for day in days:

        def table(name: str, rows: pl.DataFrame, day: date = day, **columns: object) -> pl.DataFrame:
            rows = rows.with_columns(day=day, **columns)
            return pl.concat([table_named(name).empty(), rows], how="diagonal_relaxed")[list(table_named(name).schema)]

        def numbered(prefix: str, numbers: pl.Expr | pl.Series) -> pl.Expr:
            return pl.format(prefix + "{}", numbers)

        at = pl.int_range(pl.len())
        ids = pl.DataFrame({"content_id": [random.bytes(8).hex() for _ in range(articles)]})
        named = ids.select(pl.col("content_id").repeat_by(NAMES_PER_ARTICLE).explode())
        ranks = pl.Series(np.exp(random.uniform(0, np.log(200_000), named.height)).astype(int))
        today = table("mentions", named, text=numbered("Name ", ranks), type=pl.lit("ORG"))
        mentions = pl.concat([mentions.filter(pl.col("day") >= day - timedelta(7)), today.unique()])
        who = {"reader": numbered("reader ", at % REQUESTS // 5), "request": numbered("request ", at % REQUESTS)}
        story = numbered("story ", pl.col("content_id"))
        text = pl.Series([random.bytes(1_100).hex() for _ in range(articles)])
        inputs = GraphInputs(
            content=table("content", ids, title=story, text=text, source=numbered("Outlet ", at % 40)),
            mentions=mentions,
            stories=table("stories", ids, story_id=story),
            story_links=table_named("story_links").empty(),
            content_topics=table("content_topics", ids, topic=numbered("Topic ", at % 20)),
            requests=table("requests", ids.head(REQUESTS), **who, text=pl.lit("News of the day.")),
            matches=table("matches", ids.head(articles // 2), **who, score=0.5, relevant=True),
            report_entries=table(
                "report_entries", ids.head(articles // 3), **who, story_id=story, summary=story, score=0.5
            ),
            reference_knowledge=table_named("reference_knowledge").empty(),
        )
        graph = graph_of_day(day, inputs)
        nodes, edges = graph.nodes().with_columns(day=day), graph.edges().with_columns(day=day)
        yield day, GRAPH_NODES.conform(nodes), GRAPH_EDGES.conform(edges)
