"""The user's reference knowledge, as a table and as a graph to walk."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import polars as pl

from tldr_assets.digest import digest
from tldr_assets.settings.reference import KnownName, LinkTargets
from tldr_assets.tables.names import LINK, REFERENCE_KNOWLEDGE


def reference_table(names: Sequence[KnownName]) -> pl.DataFrame:
    """`reference_knowledge`, from the entries that `read_reference` gives."""
    targets = LinkTargets(names)
    links = pl.DataFrame(
        [
            (_id_of(known), link.type, _id_of(targets.of(link)[0]), link.text)
            for known in names
            for link in dict.fromkeys(known.links)
        ],
        schema={"reference_id": pl.String, **LINK.to_schema()},
        orient="row",
    )
    entries = pl.DataFrame(
        [(_id_of(known), known.name, known.type, list(dict.fromkeys(known.aliases))) for known in names],
        schema={name: dtype for name, dtype in REFERENCE_KNOWLEDGE.schema.items() if name != "links"},
        orient="row",
    )
    outgoing = links.group_by("reference_id").agg(links=pl.struct(*LINK.to_schema()))
    table = entries.join(outgoing, on="reference_id", how="left")
    return REFERENCE_KNOWLEDGE.conform(table.with_columns(pl.col("links").fill_null([])))


def _id_of(known: KnownName) -> str:
    return digest(known.name, known.type)


class Step(NamedTuple):
    """One link as the user wrote it, whichever way it was walked."""

    source: str
    type: str
    target: str


class ReferencePath(NamedTuple):
    start: str
    end: str
    steps: tuple[Step, ...] = ()

    @property
    def hops(self) -> int:
        return len(self.steps)

    def in_words(self) -> str:
        """`Orvo Systems → led by → Mira Castellan`, a clause for each link; with no hops, just the name."""
        return "; ".join(" → ".join(step) for step in self.steps) or self.start


class ReferenceGraph:
    """Shortest paths between known names, following links in either direction."""

    def __init__(self, reference: pl.DataFrame) -> None:
        self._reference = reference
        self._reached: dict[tuple[str, int], dict[str, ReferencePath]] = {}

    def name(self, reference_id: str) -> str:
        return self._names[reference_id]

    def reach(self, reference_id: str, max_hops: int) -> dict[str, ReferencePath]:
        """The path to every name within `max_hops`, nearest first. The name itself is there, at no hops."""
        if (reference_id, max_hops) not in self._reached:
            self._reached[reference_id, max_hops] = self._walk(reference_id, max_hops)
        return self._reached[reference_id, max_hops]

    def _walk(self, origin: str, max_hops: int) -> dict[str, ReferencePath]:
        if origin not in self._names:
            return {}
        start = self._names[origin]
        paths = {origin: ReferencePath(start, start)}
        frontier = [origin]
        for here in frontier:
            if paths[here].hops >= max_hops:
                break
            for there, step in self._neighbours.get(here, ()):
                if there not in paths:
                    paths[there] = ReferencePath(start, self._names[there], (*paths[here].steps, step))
                    frontier.append(there)
        return paths

    @cached_property
    def _names(self) -> dict[str, str]:
        return dict(self._reference.select("reference_id", "name").iter_rows())

    @cached_property
    def _neighbours(self) -> dict[str, list[tuple[str, Step]]]:
        links = self._reference.select("reference_id", "links").explode("links").drop_nulls("links").unnest("links")
        # Sorted, so that the choice among equally short paths doesn't depend on the order of rows.
        ordered = links.select("reference_id", "target_id", "type").sort(pl.all())
        neighbours: dict[str, list[tuple[str, Step]]] = {}
        for source, target, kind in ordered.iter_rows():
            step = Step(self._names[source], kind.replace("_", " "), self._names[target])
            neighbours.setdefault(source, []).append((target, step))
            neighbours.setdefault(target, []).append((source, step))
        return neighbours
