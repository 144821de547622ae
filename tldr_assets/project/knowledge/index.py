"""A graph in memory, as arrays of node numbers, so that a step from many nodes at once is one gather."""

from collections.abc import Collection
from functools import cached_property
from typing import Literal

import numpy as np
import orjson
import polars as pl
from numpy.typing import NDArray

from tldr_assets.errors import NotFoundError
from tldr_assets.project.knowledge.nouns import Edge, Node, node_from

Numbers = NDArray[np.int64]
Direction = Literal["out", "in", "both"]

# From a name straight to an article, in an index that leaves out the entities between them. It is never stored.
NAMED_IN = "NAMED_IN"


def names_to_articles(edges: pl.LazyFrame) -> pl.LazyFrame:
    """From edges with a `source`, `type` and `target`: each name, and each article or request that has it."""
    refers, mentioned = (edges.filter(type=type) for type in ("REFERS_TO", "MENTIONED_IN"))
    return refers.join(mentioned, on="source").select(source="target", target="target_right")


class _Adjacency:
    """The edges grouped by one of their ends."""

    def __init__(self, here: Numbers, there: Numbers, nodes: int) -> None:
        self.edges = np.argsort(here, kind="stable")
        self.starts = np.concatenate([[0], np.cumsum(np.bincount(here, minlength=nodes))])
        self.here, self.there = here, there

    def edges_at(self, nodes: Numbers) -> Numbers:
        starts = self.starts[nodes]
        counts = self.starts[nodes + 1] - starts
        places: Numbers = np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)
        return self.edges[places]

    def across(self, nodes: Numbers) -> Numbers:
        return self.there[self.edges_at(nodes)]


class GraphIndex:
    """Of a repeated node or edge the last row counts, and an edge that lacks an end is left out.

    Nodes are numbered in the order of those rows.
    """

    def __init__(self, nodes: pl.DataFrame, edges: pl.DataFrame) -> None:
        self._nodes = nodes.filter(pl.col("uid").is_last_distinct()).rechunk()
        numbers = self._nodes.lazy().select("uid", number=pl.int_range(pl.len()))
        self._edges = (
            edges.lazy()
            .join(numbers.select(source_id="uid", source="number"), on="source_id", maintain_order="left")
            .join(numbers.select(target_id="uid", target="number"), on="target_id", maintain_order="left")
            .select("source", "target", pl.col("type").cast(pl.Enum(edges["type"].unique().sort())), "properties")
            .unique(["source", "type", "target"], keep="last", maintain_order=True)
            .collect()
            .rechunk()
        )
        source, target, size = self._edges["source"].to_numpy(), self._edges["target"].to_numpy(), self._nodes.height
        outgoing, incoming = _Adjacency(source, target, size), _Adjacency(target, source, size)
        self._sides = {"out": [outgoing], "in": [incoming], "both": [outgoing, incoming]}
        self._types, self._labels = _Codes(self._edges["type"]), _Codes(self._nodes["label"])
        hashes = self._nodes["uid"].hash().to_numpy()
        self._by_hash = np.argsort(hashes)
        self._hashes = hashes[self._by_hash]
        self._values: dict[tuple[str, str], pl.Series] = {}

    def number_of(self, uid: str) -> int | None:
        wanted = pl.Series([uid], dtype=pl.String).hash().to_numpy()[0]
        alike = self._by_hash[self._hashes.searchsorted(wanted, "left") : self._hashes.searchsorted(wanted, "right")]
        return next((number for number in alike.tolist() if self._nodes["uid"][number] == uid), None)

    def nodes(self, numbers: Numbers) -> list[Node]:
        return [node_from(*row) for row in self._nodes.select("uid", "label", "properties")[numbers].iter_rows()]

    def days(self, numbers: Numbers) -> pl.Series:
        return self._nodes["day"].gather(numbers)

    def edges(self, numbers: Numbers) -> list[Edge]:
        rows = self._edges[numbers]
        sources, targets = (self.nodes(rows[end].to_numpy()) for end in ("source", "target"))
        return list(map(Edge, sources, rows["type"], targets, map(orjson.loads, rows["properties"])))

    def labelled(self, label: str, among: Numbers | None = None) -> Numbers:
        wanted = self._labels.among([label], slice(None) if among is None else among)
        return np.flatnonzero(wanted) if among is None else among[wanted]

    def values(self, label: str, name: str) -> pl.Series:
        """A property of each node with the label, as text."""
        if (label, name) not in self._values:
            properties = self._nodes["properties"].gather(self.labelled(label))
            self._values[label, name] = properties.str.json_path_match(f"$.{name}")
        return self._values[label, name]

    def step(self, nodes: Numbers, type: str | None, direction: Direction) -> tuple[Numbers, Numbers, Numbers]:
        """For each edge at one of the nodes: that node, the edge, and the node at its other end."""
        if direction not in self._sides:
            raise NotFoundError(f"A direction is out, in or both, not {direction!r}")
        steps = []
        for side in self._sides[direction]:
            edges = side.edges_at(nodes)
            if type is not None:
                edges = edges[self._types.among([type], edges)]
            steps.append((side.here[edges], edges, side.there[edges]))
        here, edges, there = map(np.concatenate, zip(*steps, strict=True))
        return here, edges, there

    def citing(self, names: Numbers) -> Numbers:
        """For each of the names, the articles and requests that have it, in order."""
        return self._citations[0].across(names)

    def names_in(self, citing: Numbers) -> Numbers:
        """For each of the articles or requests, the names that it has, once each however they are spelled."""
        return self._citations[1].across(citing)

    @cached_property
    def _citations(self) -> tuple[_Adjacency, _Adjacency]:
        """The way from a name through an entity to its article, taken once for all."""
        edges = self._edges.lazy().select("source", pl.col("type").cast(pl.String), "target")
        found = pl.concat([edges.filter(type=NAMED_IN).drop("type"), names_to_articles(edges)])
        pairs = found.unique().sort("target").collect()
        name, citing = (column.to_numpy() for column in pairs)
        return _Adjacency(name, citing, self._nodes.height), _Adjacency(citing, name, self._nodes.height)

    def shortest_path(self, start: int, end: int, max_hops: int, avoid: Collection[str]) -> Numbers | None:
        """The edges in order, followed in either direction. The nodes on the way have none of the labels to avoid."""
        closed = self._labels.among(avoid, slice(None))
        closed[end], closed[start] = False, True
        frontier = np.array([start])
        came_by: list[tuple[Numbers, Numbers, Numbers]] = []
        while not closed[end]:
            if len(came_by) >= max_hops or not frontier.size:
                return None
            here, edges, there = self.step(frontier, None, "both")
            fresh = np.flatnonzero(~closed[there])
            frontier, first = np.unique(there[fresh], return_index=True)
            closed[frontier] = True
            came_by.append((frontier, edges[fresh[first]], here[fresh[first]]))
        path = []
        for reached, edges, before in reversed(came_by):
            at = reached.searchsorted(end)
            path.append(edges[at])
            end = before[at]
        return np.array(path[::-1], np.int64)


class _Codes:
    """A column of a few names, as small numbers."""

    def __init__(self, column: pl.Series) -> None:
        self._names = column.unique().cast(pl.String).sort().to_list()
        self._codes: NDArray[np.unsignedinteger] = column.cast(pl.Enum(self._names)).to_physical().to_numpy()

    def among(self, names: Collection[str], rows: Numbers | slice) -> NDArray[np.bool_]:
        return np.take(np.array([name in names for name in self._names], np.bool_), self._codes[rows])
