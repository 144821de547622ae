"""Putting a day's rows into the graph and taking them out again, so that the order of writes doesn't matter.

Each node and relationship lists the days that have it in `tldr_days`, and shows the properties of the latest. It goes
when no day has it. Our nodes are found by `tldr_uid` alone, which nobody else's have; a label would do the same, but
OpenTLDR refuses a node with a label that it doesn't know.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import orjson
import polars as pl
from neo4j import Transaction

from tldr_assets.digest import digest
from tldr_assets.errors import TableError
from tldr_assets.tables.table import Table

_BATCH = 10_000
_ALSO_LABELLED = {"Content": ":CitableNode", "Request": ":CitableNode"}
_ALWAYS = {"metadata": "{}"}

_ADD_DAY = """
SET it.tldr_days = CASE WHEN it.tldr_days IS NULL THEN [$day]
    ELSE [day IN it.tldr_days WHERE day < $day] + $day + [day IN it.tldr_days WHERE day > $day] END
WITH it, row WHERE it.tldr_days[-1] = $day
SET it += row[-1]
"""
_REMOVE_DAY = """
WITH it, row, [day IN it.tldr_days WHERE day <> $day] AS days
SET it.tldr_days = days
FOREACH (_ IN CASE WHEN days = [] THEN [1] ELSE [] END | {drop})
WITH row, days WHERE days[-1] < $day
RETURN days[-1] AS day, row
"""
# What others have attached to a node keeps it, as a bare `uid`.
_PRUNE = """
UNWIND $rows AS uid MATCH (it:`{label}` {{tldr_uid: uid}})
WHERE size(keys(it)) <= 2 AND size(labels(it)) <= $labels AND NOT EXISTS {{ (it)--() }}
DELETE it
"""


@dataclass(frozen=True)
class Shape:
    """Cypher takes no parameter for a label or a type, so rows are sent in groups that share those."""

    kind: tuple[str, ...]
    ids: tuple[str, ...]
    ends: tuple[tuple[str, str], ...]  # the label and uid columns of each node that a row needs

    @property
    def identity(self) -> list[str]:
        return [*self.kind, *self.ids]


NODES = Shape(("label",), ("uid",), (("label", "uid"),))
EDGES = Shape(
    ("source_label", "type", "target_label"),
    ("source_id", "target_id"),
    (("source_label", "source_id"), ("target_label", "target_id")),
)


def shape_of(table: Table) -> Shape:
    for shape in (NODES, EDGES):
        if {*shape.identity, "properties"} <= set(table.schema):
            return shape
    raise TableError(f"{table.name} is neither nodes nor edges, so Neo4j can't hold it")


def labels_in(shape: Shape, rows: pl.DataFrame) -> set[str]:
    """The labels of the nodes that the rows need. Labels and types go into queries, so they must be plain words."""
    for name in {name for column in shape.kind for name in rows[column].unique()}:
        if not re.fullmatch(r"[A-Za-z]\w*", name or "", re.ASCII):
            raise TableError(f"{name!r} can't be a label or a relationship type; use letters, digits and _")
    return {label for column, _ in shape.ends for label in rows[column].unique()}


class Elements:
    """The graph within one transaction. `keys` has the properties that we have ever given each kind, and grows."""

    def __init__(self, tx: Transaction, shape: Shape, keys: dict[str, list[str]]) -> None:
        self._tx, self._shape, self._keys = tx, shape, keys

    def add(self, day: str, rows: pl.DataFrame) -> None:
        for kind, group in self._by_kind(rows):
            given = [_for_neo4j(text) for text in group["properties"]]
            name = "/".join(kind)
            self._keys[name] = sorted(set(self._keys.get(name, ())).union(*given))
            blank = dict.fromkeys(self._keys[name])
            sent = [[*ids, blank | values] for ids, values in zip(self._ids(kind, group), given, strict=True)]
            self._run(f"UNWIND $rows AS row {self._merge(kind)} {_ADD_DAY}", sent, day=day)

    def remove(self, day: str, rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
        """Gives, by day, the identities of those that must now show an earlier day's properties."""
        earlier = defaultdict(list)
        for kind, group in self._by_kind(rows):
            if self._shape is NODES:
                match, drop = _node("it", kind[0], 0), "SET it += $blank REMOVE it.tldr_days"
            else:
                match = f"{_node('a', kind[0], 0)}-[it:`{kind[1]}` {{uid: row[2]}}]->{_node('b', kind[2], 1)}"
                drop = "DELETE it"
            query = f"UNWIND $rows AS row MATCH {match} {_REMOVE_DAY.format(drop=drop)}"
            blank = dict.fromkeys(self._keys.get("/".join(kind), ()))
            for latest, row in self._run(query, self._ids(kind, group), day=day, blank=blank):
                earlier[latest].append([*kind, *row[: len(self._shape.ids)]])
        self._prune(rows)
        return {at: pl.DataFrame(found, self._shape.identity, orient="row") for at, found in earlier.items()}

    def _prune(self, rows: pl.DataFrame) -> None:
        ends = pl.concat(rows.select(label=label, uid=uid) for label, uid in self._shape.ends).unique()
        for (label,), group in ends.group_by("label"):
            self._run(_PRUNE.format(label=label), group["uid"].to_list(), labels=1 + (label in _ALSO_LABELLED))

    def _merge(self, kind: tuple[str, ...]) -> str:
        if self._shape is NODES:
            return _merge_node("it", kind[0], 0)
        source, relationship, target = kind
        ends = f"{_merge_node('a', source, 0)} {_merge_node('b', target, 1)}"
        return f"{ends} MERGE (a)-[it:`{relationship}` {{uid: row[2]}}]->(b)"

    def _ids(self, kind: tuple[str, ...], rows: pl.DataFrame) -> list[list[str]]:
        if self._shape is NODES:
            return [[uid] for uid in rows["uid"]]
        return [[start, end, digest(start, kind[1], end)] for start, end in rows.select(EDGES.ids).iter_rows()]

    def _by_kind(self, rows: pl.DataFrame) -> Iterator[tuple[tuple[str, ...], pl.DataFrame]]:
        return iter(rows.partition_by(self._shape.kind, as_dict=True).items())

    def _run(self, query: str, rows: list[Any], **parameters: Any) -> list[Any]:
        batches = (rows[at : at + _BATCH] for at in range(0, len(rows), _BATCH))
        return [record for batch in batches for record in self._tx.run(query, rows=batch, **parameters)]


def _node(variable: str, label: str, at: int) -> str:
    return f"({variable}:`{label}` {{tldr_uid: row[{at}]}})"


def _merge_node(variable: str, label: str, at: int) -> str:
    also = f", {variable}{_ALSO_LABELLED[label]}" if label in _ALSO_LABELLED else ""
    return f"MERGE {_node(variable, label, at)} ON CREATE SET {variable}.uid = row[{at}]{also}"


def _for_neo4j(properties: str | None) -> dict[str, Any]:
    """Neo4j has no nested values, so those become JSON text, which is how OpenTLDR keeps `metadata`."""
    values: dict[str, Any] = _ALWAYS | orjson.loads(properties or "{}")
    for name, value in values.items():
        if isinstance(value, dict) or (isinstance(value, list) and not all(isinstance(each, str) for each in value)):
            values[name] = orjson.dumps(value).decode()
    return values
