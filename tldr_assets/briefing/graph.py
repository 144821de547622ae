"""Articles, names, requests and reports as one graph, with OpenTLDR's labels and relationship types."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class GraphInputs:
    """Any number of days of each daily table, and the reference knowledge."""

    content: pl.DataFrame
    mentions: pl.DataFrame
    stories: pl.DataFrame
    story_links: pl.DataFrame
    content_topics: pl.DataFrame
    requests: pl.DataFrame
    matches: pl.DataFrame
    report_entries: pl.DataFrame
    reference_knowledge: pl.DataFrame


def _uid(kind: str, *columns: str) -> pl.Expr:
    # Escaping keeps reader `a/b` with request `c` apart from reader `a` with request `b/c`.
    parts = (pl.col(column).cast(pl.String).str.replace_many(["%", "/"], ["%25", "%2F"]) for column in columns)
    return pl.concat_str(pl.lit(kind), *parts, separator="/")


_CONTENT = pl.col("content_id")
_STORY = pl.col("story_id")
_REFERENCE = pl.col("reference_id")
_SOURCE = _uid("source", "source")
_TOPIC = _uid("topic", "topic")
_ENTITY = _uid("entity", "content_id", "text")
_USER = _uid("user", "reader")
_REQUEST = _uid("request", "reader", "request")
_RECOMMENDATION = _uid("recommendation", "reader", "request", "content_id")
_TLDR = _uid("tldr", "reader", "request", "day")
_ENTRY = _uid("entry", "reader", "story_id")


def build_nodes(inputs: GraphInputs) -> pl.DataFrame:
    """Rows of `graph_nodes`."""
    links = _reference_links(inputs)
    touched = pl.concat(
        [
            inputs.mentions.lazy().select("day", "reference_id"),
            links.select("day", "reference_id"),
            links.select("day", reference_id="target_id"),
        ]
    )
    known = touched.join(inputs.reference_knowledge.lazy(), on="reference_id")
    entries = inputs.report_entries
    nodes = [
        _nodes(inputs.content, "Content", _CONTENT, title="title", url="url", date="day"),
        _nodes(inputs.content, "Source", _SOURCE, name="source"),
        _nodes(inputs.mentions, "Entity", _ENTITY, text="text", type="type"),
        _nodes(known, "ReferenceNode", _REFERENCE, text="name", type="type"),
        _nodes(inputs.stories, "Story", _STORY, date="day"),
        _nodes(inputs.content_topics, "Topic", _TOPIC, name="topic"),
        _nodes(inputs.requests, "User", _USER, name="reader"),
        _nodes(inputs.requests, "Request", _REQUEST, title="request", text="text"),
        _nodes(inputs.matches.filter("relevant"), "Recommendation", _RECOMMENDATION, score="score"),
        _nodes(entries, "Tldr", _TLDR, date="day"),
        _nodes(entries, "TldrEntry", _ENTRY, title="headline", summary="summary", score="score"),
    ]
    return pl.concat(nodes).unique(["day", "uid"]).collect()


def build_edges(inputs: GraphInputs) -> pl.DataFrame:
    """Rows of `graph_edges`."""
    relevant, entries = inputs.matches.filter("relevant"), inputs.report_entries
    links = _reference_links(inputs).sort("type", "text")
    edges = [
        _edges(inputs.content, _CONTENT, "IS_FROM", _SOURCE),
        _edges(inputs.mentions, _ENTITY, "MENTIONED_IN", _CONTENT),
        _edges(inputs.mentions.drop_nulls("reference_id"), _ENTITY, "REFERS_TO", _REFERENCE),
        _edges(links, _REFERENCE, "REFERENCE_EDGE", pl.col("target_id"), type="type", text="text"),
        _edges(inputs.stories, _CONTENT, "PART_OF", _STORY),
        _edges(inputs.story_links, _STORY, "FOLLOWS", pl.col("earlier_story_id")),
        _edges(inputs.content_topics, _CONTENT, "HAS_TOPIC", _TOPIC),
        _edges(inputs.requests, _REQUEST, "REQUESTED_BY", _USER),
        _edges(relevant, _RECOMMENDATION, "RECOMMENDS", _CONTENT),
        _edges(relevant, _RECOMMENDATION, "RELATES_TO", _REQUEST),
        _edges(entries, _TLDR, "RESPONSE_TO", _REQUEST),
        _edges(entries, _TLDR, "CONTAINS", _ENTRY, score="score"),
        _edges(entries, _ENTRY, "BASED_ON", _RECOMMENDATION),
    ]
    return pl.concat(edges).unique(["day", "source_id", "type", "target_id"], keep="first").collect()


def _reference_links(inputs: GraphInputs) -> pl.LazyFrame:
    """For each day, the links to or from a name that it mentions."""
    links = inputs.reference_knowledge.lazy().select("reference_id", "links").explode("links").drop_nulls()
    links = links.unnest("links")
    mentioned = inputs.mentions.lazy().select("day", end="reference_id").drop_nulls().unique()
    return pl.concat(links.join(mentioned, left_on=end, right_on="end") for end in ("reference_id", "target_id"))


def _nodes(frame: pl.DataFrame | pl.LazyFrame, label: str, uid: pl.Expr, **properties: str) -> pl.LazyFrame:
    return frame.lazy().select("day", uid=uid, label=pl.lit(label), properties=_json(properties))


def _edges(
    frame: pl.DataFrame | pl.LazyFrame, source: pl.Expr, kind: str, target: pl.Expr, **properties: str
) -> pl.LazyFrame:
    return frame.lazy().select(
        "day", source_id=source, type=pl.lit(kind), target_id=target, properties=_json(properties)
    )


def _json(properties: dict[str, str]) -> pl.Expr:
    if not properties:
        return pl.lit("{}")
    return pl.struct(pl.col(column).alias(name) for name, column in properties.items()).struct.json_encode()
