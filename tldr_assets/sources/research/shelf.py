"""Landed research records, in `state/research/`: parts named by their content, and a ledger of what each source gave.

A source's parts count only once it has been read to its end, so a build never sees half of a file or a query.
"""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field

import orjson
import polars as pl

from tldr_assets.digest import digest
from tldr_assets.errors import InputError, StoreError
from tldr_assets.sources.records import Record, Refusal
from tldr_assets.sources.research.parsing import LAYOUTS, Kind, Row
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, read_frame, write_document, write_frame

SAMPLE = "sample"  # the key of the demo's works

_LEDGER = "state/research/ledger.json"
_PARTS = "state/research/parts"
_ROWS_PER_PART = 10_000
_REFUSALS_KEPT = 20


@dataclass
class Haul:
    """One reading of a file or a query."""

    parts: list[str] = field(default_factory=list)
    records: int = 0
    refused: int = 0
    refusals: list[str] = field(default_factory=list)  # the first few
    cursor: str = "*"
    expected: int | None = None
    finished_on: str | None = None


@dataclass
class Source:
    key: str
    name: str
    kind: Kind
    fetched: bool = False  # then it counts only while the settings ask for it
    whole: Haul | None = None
    unfinished: Haul | None = None
    note: str | None = None


class Shelf:
    """Writers hold the project's `build_research` lock."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.sources: dict[str, Source] = {}  # oldest first
        for stored in (read_document(files, _LEDGER) or {}).get("sources", ()):
            hauls = {name: Haul(**stored[name]) for name in ("whole", "unfinished") if stored[name]}
            self.sources[stored["key"]] = Source(**stored | hauls)

    def add(self, haul: Haul, kind: Kind, origin: str, records: Iterable[Record | Refusal]) -> None:
        """Store the records as parts of the haul. If they end in an error, the haul is of no use."""
        rows: list[Row] = []
        for record in records:
            if isinstance(record, Record):
                try:
                    rows += filter(None, [LAYOUTS[kind].parse(record.fields)])
                except InputError as error:
                    record = Refusal(origin, record.place, str(error))
            if isinstance(record, Refusal):
                haul.refused += 1
                haul.refusals = [*haul.refusals, str(record)][:_REFUSALS_KEPT]
            if len(rows) == _ROWS_PER_PART:
                self._write(haul, kind, rows)
                rows = []
        if rows:
            self._write(haul, kind, rows)

    def save(self, *changed: Source) -> None:
        for source in changed:
            self.sources.pop(source.key, None)
            self.sources[source.key] = source
        write_document(self._files, _LEDGER, {"sources": [asdict(source) for source in self.sources.values()]})

    def keep_only(self, wanted: Callable[[Source], bool]) -> None:
        """Remove the other sources, and every part that none lists."""
        self.sources = {key: source for key, source in self.sources.items() if wanted(source)}
        self.save()
        hauls = (haul for source in self.sources.values() for haul in (source.whole, source.unfinished) if haul)
        for name in set(self._files.names(_PARTS)).difference(*(haul.parts for haul in hauls)):
            self._files.delete(f"{_PARTS}/{name}")

    def read(self, kind: Kind, sources: Sequence[Source]) -> pl.DataFrame:
        """One row for each key. A work's newest version wins, then its fuller list of authors, then the last landed."""
        hauls = (source.whole for source in sources if source.whole and source.kind == kind)
        parts = self._files.each(self._part, [name for haul in hauls for name in haul.parts])
        rows = pl.concat([pl.DataFrame(schema=LAYOUTS[kind].schema), *parts])
        if kind != "works":
            return rows.unique(LAYOUTS[kind].key, keep="last", maintain_order=True)
        versions = rows.select("work_id", "updated_at", "deleted", "authors_complete").with_row_index()
        newest = versions.sort("updated_at", "deleted", "authors_complete", "index").unique("work_id", keep="last")
        return rows[newest.filter(~pl.col("deleted"))["index"].sort()]

    def _part(self, name: str) -> pl.DataFrame:
        if (part := read_frame(self._files, f"{_PARTS}/{name}")) is None:
            raise StoreError(f"{self._files.location(f'{_PARTS}/{name}')} is missing; restore it from a backup")
        return part

    def _write(self, haul: Haul, kind: Kind, rows: list[Row]) -> None:
        lines = b"\n".join(map(orjson.dumps, rows))  # Polars reads nested JSON far faster than nested dictionaries
        name, frame = f"{digest(lines)}.parquet", pl.read_ndjson(io.BytesIO(lines), schema=LAYOUTS[kind].schema)
        write_frame(self._files, f"{_PARTS}/{name}", frame, durable=True)
        haul.parts.append(name)
        haul.records += len(rows)
