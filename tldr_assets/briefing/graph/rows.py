"""How nodes are identified, and how a frame's rows become nodes and edges."""

from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

Value = str | pl.Expr


class Kind(NamedTuple):
    """A label, and how a row gives the uid of its node with that label."""

    label: str
    uid: pl.Expr


def uid_of(prefix: str, *columns: str) -> pl.Expr:
    # Escaping keeps reader `a/b` with request `c` apart from reader `a` with request `b/c`.
    parts = (pl.col(column).cast(pl.String).str.replace_many(["%", "/"], ["%25", "%2F"]) for column in columns)
    return pl.concat_str(pl.lit(prefix), *parts, separator="/")


ASKED = "asked"

CONTENT = Kind("Content", pl.col("content_id"))
STORY = Kind("Story", pl.col("story_id"))
REFERENCE = Kind("ReferenceNode", pl.col("reference_id"))
SOURCE = Kind("Source", uid_of("source", "source"))
TOPIC = Kind("Topic", uid_of("topic", "topic"))
USER = Kind("User", uid_of("user", "reader"))
REQUEST = Kind("Request", uid_of("request", "reader", "request"))
ENTITY = Kind("Entity", uid_of("entity", "content_id", "text"))
REQUEST_ENTITY = Kind("Entity", uid_of(ASKED, "reader", "request", "text"))
RECOMMENDATION = Kind("Recommendation", uid_of("recommendation", "reader", "request", "content_id"))
SUMMARY = Kind("Summary", uid_of("summary", "reader", "story_id"))
TLDR = Kind("Tldr", uid_of("tldr", "reader", "request", "day"))
ENTRY = Kind("TldrEntry", uid_of("entry", "reader", "story_id"))


@dataclass
class Graph:
    """Plans for nodes and edges, without their day. Asking for the one doesn't compute the other."""

    _nodes: list[pl.LazyFrame] = field(default_factory=list)
    _edges: list[pl.LazyFrame] = field(default_factory=list)

    def add_nodes(self, rows: pl.DataFrame, kind: Kind, /, **properties: Value) -> None:
        self._nodes.append(rows.lazy().select(uid=kind.uid, label=pl.lit(kind.label), properties=_json(properties)))

    def add_edges(self, rows: pl.DataFrame, source: Kind, type: str, target: Kind, /, **properties: Value) -> None:
        self._edges.append(
            rows.lazy().select(
                source_id=source.uid,
                type=pl.lit(type),
                target_id=target.uid,
                source_label=pl.lit(source.label),
                target_label=pl.lit(target.label),
                properties=_json(properties),
            )
        )

    def nodes(self) -> pl.DataFrame:
        return pl.concat(self._nodes).drop_nulls("uid").unique("uid", keep="first", maintain_order=True).collect()

    def edges(self) -> pl.DataFrame:
        key = ["source_id", "type", "target_id"]
        return pl.concat(self._edges).drop_nulls(key).unique(key, keep="first", maintain_order=True).collect()


def _json(properties: dict[str, Value]) -> pl.Expr:
    return pl.struct(**properties).struct.json_encode() if properties else pl.lit("{}")  # type: ignore[call-overload]
