"""One day's graph."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from tldr_assets.briefing.graph.curated import CERTAIN, add_reference, add_requests, links_of
from tldr_assets.briefing.graph.names import hypothesize, names_in_requests
from tldr_assets.briefing.graph.rows import (
    CONTENT,
    ENTITY,
    ENTRY,
    RECOMMENDATION,
    REFERENCE,
    REQUEST,
    SOURCE,
    STORY,
    SUMMARY,
    TLDR,
    TOPIC,
    Graph,
)

# Every day repeats the reference knowledge that it holds, so it holds a larger one only around the names that it uses.
_WHOLE_REFERENCE = 2_000
_HOPS = 2
_ARTICLE = pl.lit("article")


@dataclass(frozen=True)
class GraphInputs:
    """One day of each daily table, but the look-back of `mentions`, and the reference knowledge."""

    content: pl.DataFrame
    mentions: pl.DataFrame
    stories: pl.DataFrame
    story_links: pl.DataFrame
    content_topics: pl.DataFrame
    requests: pl.DataFrame
    matches: pl.DataFrame
    report_entries: pl.DataFrame
    reference_knowledge: pl.DataFrame


def graph_of_day(day: date, inputs: GraphInputs) -> Graph:
    graph = Graph()
    _add_articles(graph, inputs)
    _add_names_and_requests(graph, inputs, day)
    _add_reports(graph, inputs)
    return graph


def _add_articles(graph: Graph, inputs: GraphInputs) -> None:
    content, stories, topics = inputs.content, inputs.stories, inputs.content_topics
    details = pl.struct("external_id", "published_at", "reprint_of")
    graph.add_nodes(
        content, CONTENT, title="title", date="day", url="url", type=_ARTICLE, text="text", metadata=details
    )
    graph.add_nodes(content, SOURCE, name="source")
    graph.add_edges(content, CONTENT, "IS_FROM", SOURCE)
    headlines = stories.join(content, on="content_id").sort("published_at", "content_id", nulls_last=True)
    graph.add_nodes(headlines, STORY, title="title", date="day")
    graph.add_edges(stories, CONTENT, "PART_OF", STORY)
    earlier = STORY._replace(uid=pl.col("earlier_story_id"))
    graph.add_edges(inputs.story_links, STORY, "FOLLOWS", earlier, score="similarity")
    graph.add_nodes(topics, TOPIC, name="topic")
    graph.add_edges(topics, CONTENT, "HAS_TOPIC", TOPIC)


def _add_names_and_requests(graph: Graph, inputs: GraphInputs, day: date) -> None:
    mentions, reference = inputs.mentions.filter(day=day), inputs.reference_knowledge
    hypotheses, referring = hypothesize(inputs.mentions, day)
    graph.add_nodes(hypotheses, REFERENCE, text="name", type="type", hypothesized=pl.lit(True))
    graph.add_nodes(mentions, ENTITY, text="text", type="type")
    graph.add_edges(mentions, ENTITY, "MENTIONED_IN", CONTENT)
    for rows in (mentions.drop_nulls("reference_id"), referring):
        graph.add_edges(rows, ENTITY, "REFERS_TO", REFERENCE, confidence=CERTAIN)

    asked = names_in_requests(inputs.requests, reference)
    exists = pl.col("reference_id").is_in(pl.concat([reference["reference_id"], hypotheses["reference_id"]]).implode())
    add_requests(graph, inputs.requests, asked.with_columns(pl.when(exists).then("reference_id")))
    if reference.height > _WHOLE_REFERENCE:
        reference = _around(pl.concat([mentions["reference_id"], asked["reference_id"]]), reference)
    add_reference(graph, reference)


def _around(ids: pl.Series, reference: pl.DataFrame) -> pl.DataFrame:
    links, ends = links_of(reference), ("reference_id", "target_id")
    for _ in range(_HOPS):
        touching = links.filter(pl.any_horizontal(pl.col(ends).is_in(ids.implode())))
        ids = pl.concat([ids, *touching.select(ends)]).unique()
    return reference.filter(pl.col("reference_id").is_in(ids.implode()))


def _add_reports(graph: Graph, inputs: GraphInputs) -> None:
    relevant = inputs.matches.filter("relevant")
    graph.add_nodes(relevant, RECOMMENDATION, score="score", metadata=pl.struct("why"))
    graph.add_edges(relevant, RECOMMENDATION, "RECOMMENDS", CONTENT)
    graph.add_edges(relevant, RECOMMENDATION, "RELATES_TO", REQUEST)

    entries = inputs.report_entries.join(inputs.content.select("content_id", link="url"), on="content_id")
    details = pl.struct("rank", "status", "in_full", "why", "story_id")
    graph.add_nodes(entries, TLDR, date="day")
    graph.add_edges(entries, TLDR, "RESPONSE_TO", REQUEST)
    graph.add_nodes(
        entries, ENTRY, title="headline", link="link", type=_ARTICLE, summary="summary", score="score", metadata=details
    )
    graph.add_edges(entries, TLDR, "CONTAINS", ENTRY, score="score")
    graph.add_edges(entries, ENTRY, "BASED_ON", RECOMMENDATION)

    summarised = entries.filter(pl.col("summary") != "")
    graph.add_nodes(summarised, SUMMARY, text="summary")
    graph.add_edges(summarised, ENTRY, "INCLUDES", SUMMARY)
    graph.add_edges(summarised, SUMMARY, "SUMMARIZES", CONTENT)
    graph.add_edges(summarised, SUMMARY, "FOCUS_ON", RECOMMENDATION, confidence=CERTAIN)
