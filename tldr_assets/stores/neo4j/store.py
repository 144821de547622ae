"""Days of the graph's tables, each replaced in one transaction."""

import io
from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

import orjson
import polars as pl
from neo4j import Record, Transaction

from tldr_assets.errors import StoreError
from tldr_assets.stores.formats import FORMAT_VERSION, check_version
from tldr_assets.stores.neo4j.connection import Connection
from tldr_assets.stores.neo4j.elements import Elements, labels_in, shape_of
from tldr_assets.stores.neo4j.results import as_frame
from tldr_assets.tables.table import Table

_STORE, _DAY = "TldrAssetsStore", "TldrAssetsDay"

# Setting a property locks the node until the transaction ends, so writers take turns.
_TAKE_TURN = f"""
MERGE (store:{_STORE} {{tldr_uid: 'store'}}) ON CREATE SET store.format = $format, store.keys = '{{}}', store.claim = ''
SET store.writing = true REMOVE store.writing
RETURN store.format AS format, store.keys AS keys, store.claim AS claim
"""
_RECORD_DAY = f"""
MATCH (store:{_STORE} {{tldr_uid: 'store'}}) SET store.keys = $keys
MERGE (day:{_DAY} {{tldr_uid: $uid}})
SET day.table = $table, day.day = $day, day.fingerprint = $fingerprint, day.format = $format, day.rows = $rows
"""


class Neo4jStore:
    """Beside the graph, each stored day has a record with its fingerprint and its rows as Parquet.

    The graph merges the days, so the record is what tells one day's rows exactly: those to take out when it is
    replaced, and those to give a reader. It is related to nothing, and so lies on no path.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __str__(self) -> str:
        return str(self._connection)

    def claim(self) -> str:
        """The token of the project that has this database; empty if none has."""
        query = f"MATCH (store:{_STORE} {{tldr_uid: 'store'}}) RETURN store.claim"
        return "".join(self._connection.transact(lambda tx: tx.run(query).value(), read_only=True))

    def replace_claim(self, old: str, new: str) -> bool:
        """Whether the claim was still `old`, and so is now `new`."""

        def replace(tx: Transaction) -> bool:
            if held := bool(self._take_turn(tx)["claim"] == old):
                tx.run(f"MATCH (store:{_STORE} {{tldr_uid: 'store'}}) SET store.claim = $new", new=new)
            return held

        self._constrain({_STORE})
        return self._connection.transact(replace)

    def fingerprints(self, table: Table) -> dict[date, str]:
        query = f"MATCH (it:{_DAY} {{table: $table}}) RETURN it.day, it.fingerprint, it.format AS format"
        records = self._connection.transact(lambda tx: list(tx.run(query, table=table.name)), read_only=True)
        return {date.fromisoformat(day): fingerprint for day, fingerprint, _ in map(self._understood, records)}

    def read(self, table: Table, days: Sequence[date], columns: Sequence[str] | None = None) -> pl.DataFrame:
        wanted = [day.isoformat() for day in sorted(days)]
        rows = self._connection.transact(lambda tx: self._rows(tx, table, wanted), read_only=True)
        return rows.select(columns or pl.all())

    def write(self, table: Table, frames: Mapping[date, pl.DataFrame], fingerprints: Mapping[date, str]) -> None:
        shape = shape_of(table)
        self._constrain({_STORE, _DAY}.union(*(labels_in(shape, frame) for frame in frames.values())))
        for day, frame in frames.items():
            self._connection.transact(partial(self._replace, table, day.isoformat(), frame, fingerprints[day]))

    def query(self, cypher: str, parameters: Mapping[str, Any]) -> pl.DataFrame:
        """A row per record. The server refuses a query that would change anything."""
        return self._connection.transact(lambda tx: as_frame(tx.run(cypher, dict(parameters))), read_only=True)

    def _constrain(self, labels: set[str]) -> None:
        def create_missing(tx: Transaction) -> None:
            present = set(tx.run("SHOW CONSTRAINTS YIELD name").value())
            for label in sorted(labels):
                if (name := f"tldr_assets_{label}") not in present:
                    tx.run(f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR (it:`{label}`) REQUIRE it.tldr_uid IS UNIQUE")

        self._connection.transact(create_missing)

    def _take_turn(self, tx: Transaction) -> Record:
        return self._understood(tx.run(_TAKE_TURN, format=FORMAT_VERSION).single(strict=True))

    def _replace(self, table: Table, day: str, rows: pl.DataFrame, fingerprint: str, tx: Transaction) -> None:
        keys = orjson.loads(self._take_turn(tx)["keys"])
        shape = shape_of(table)
        elements = Elements(tx, shape, keys)
        gone = self._rows(tx, table, [day]).join(rows, on=shape.identity, how="anti")
        elements.add(day, rows)
        for earlier, uncovered in elements.remove(day, gone).items():
            elements.add(earlier, self._rows(tx, table, [earlier]).join(uncovered, on=shape.identity, how="semi"))
        rows.write_parquet(packed := io.BytesIO(), statistics=False)
        tx.run(
            _RECORD_DAY,
            uid=f"{table.name}/{day}",
            table=table.name,
            day=day,
            fingerprint=fingerprint,
            format=FORMAT_VERSION,
            rows=packed.getvalue(),
            keys=orjson.dumps(keys).decode(),
        )

    def _rows(self, tx: Transaction, table: Table, days: Sequence[str]) -> pl.DataFrame:
        query = f"UNWIND $uids AS uid MATCH (it:{_DAY} {{tldr_uid: uid}}) RETURN it.rows AS rows, it.format AS format"
        records = tx.run(query, uids=[f"{table.name}/{day}" for day in days])
        try:
            frames = [pl.read_parquet(bytes(self._understood(record)["rows"])) for record in records]
        except pl.exceptions.PolarsError as error:
            raise StoreError(f"Neo4j at {self}: a day of {table.name} is damaged: {error}") from error
        return pl.concat([table.empty(), *frames], how="diagonal_relaxed").select(table.schema.names())

    def _understood(self, record: Record) -> Record:
        check_version(f"Neo4j at {self}", record["format"])
        return record
