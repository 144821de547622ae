"""Browsing the graph by its names."""

from typing import cast

import numpy as np
import polars as pl

from tldr_assets.project.knowledge.api import KnowledgeGraph
from tldr_assets.project.knowledge.index import NAMED_IN, names_to_articles
from tldr_assets.project.knowledge.nouns import ReferenceNode
from tldr_assets.project.knowledge.snapshot import Frames

_OPENING_CHARACTERS = 300


class NamesGraph(KnowledgeGraph):
    """Of the stored days it holds only names and articles' openings, so that a server can hold years of them."""

    @staticmethod
    def _keep(nodes: pl.DataFrame, edges: pl.DataFrame) -> Frames:
        fields = pl.col("properties").str.json_decode(pl.Struct(dict.fromkeys(("title", "date", "text"), pl.String)))
        opening = pl.when(pl.field("title") == "").then(pl.field("text").str.head(_OPENING_CHARACTERS))
        brief = fields.struct.with_fields(text=opening.otherwise(pl.lit(""))).struct.json_encode()
        kept = pl.concat([nodes.filter(label="Content").with_columns(brief), nodes.filter(label="ReferenceNode")])
        pairs = names_to_articles(edges.lazy().rename({"source_id": "source", "target_id": "target"})).unique()
        named = pairs.select(source_id="source", type=pl.lit(NAMED_IN), target_id="target", properties=pl.lit("{}"))
        # Copies, since a filtered column of text would keep all of the original alive.
        return _compact(kept), _compact(named.collect())

    def commonest_names(self, containing: str = "", limit: int = 60) -> list[tuple[ReferenceNode, int]]:
        """Each with its number of articles, most first."""
        index = self._snapshots.whole()
        spelled = index.values("ReferenceNode", "text").str.contains("(?i)" + pl.escape_regex(containing.strip()))
        names = index.labelled("ReferenceNode")[spelled.fill_null(False).to_numpy()]
        articles = np.bincount(index.names_in(index.labelled("Content")), minlength=names.max(initial=0) + 1)
        most = names[np.argsort(-articles[names], kind="stable")[:limit]]
        return list(zip(cast(list[ReferenceNode], index.nodes(most)), articles[most].tolist(), strict=True))

    def names_in(self, content_id: str) -> list[ReferenceNode]:
        index = self._snapshots.whole()
        number = index.number_of(content_id)
        return [] if number is None else cast(list[ReferenceNode], index.nodes(index.names_in(np.array([number]))))


def _compact(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(pl.col(pl.String) + "")
