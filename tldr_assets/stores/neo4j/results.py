"""A Cypher query's records as a frame."""

from typing import Any

import polars as pl
from neo4j import Result
from neo4j.graph import Entity, Path
from neo4j.time import Date, DateTime, Time


def as_frame(result: Result) -> pl.DataFrame:
    """A node or relationship becomes a struct of its properties, and a path the list of its nodes' uids."""
    names = list(result.keys())
    rows = [[_plain(value) for value in record] for record in result]
    return pl.DataFrame(rows, schema=names, orient="row", infer_schema_length=None, strict=False)


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return [node.get("uid") for node in value.nodes]
    if isinstance(value, Entity | dict):
        return {name: _plain(each) for name, each in sorted(value.items())}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value.to_native() if isinstance(value, Date | DateTime | Time) else value
