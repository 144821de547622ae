"""Browsing the graph by its names."""

from typing import cast

import numpy as np
import polars as pl

from tldr_assets.project.knowledge.api import KnowledgeGraph
from tldr_assets.project.knowledge.nouns import ReferenceNode


class NamesGraph(KnowledgeGraph):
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
