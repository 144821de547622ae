"""The graph as it is now: the stored days, with the reference knowledge, readers and requests of the YAML files."""

from datetime import date
from threading import RLock

import polars as pl

from tldr_assets.briefing.graph.curated import curated_graph, is_curated
from tldr_assets.briefing.reference import reference_table
from tldr_assets.project.folder import Project
from tldr_assets.project.home import READERS_FILE, REFERENCE_FILE
from tldr_assets.project.knowledge.index import GraphIndex
from tldr_assets.settings.readers import read_readers
from tldr_assets.settings.reference import read_reference
from tldr_assets.tables import catalogue
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES

_Day = tuple[date, str, str]  # with its table's name and its fingerprint


class Snapshots:
    """Indexes that are made again when a file or a stored day has changed. Only the changed days are read again."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._lock = RLock()
        self._files: list[bytes] | None = None
        self._curated = GRAPH_NODES.empty(), GRAPH_EDGES.empty()
        self._days: dict[_Day, pl.DataFrame] = {}
        self._whole: GraphIndex | None = None

    def curated(self) -> GraphIndex:
        """Only what the files say, which is quick to index however much is stored."""
        with self._lock:
            self._read_files()
            return GraphIndex(*self._curated)

    def whole(self) -> GraphIndex:
        with self._lock:
            self._read_files()
            self._read_days()
            if self._whole is None:
                stored, (nodes, edges) = self._days.values(), self._curated
                self._whole = GraphIndex(
                    pl.concat([*(rows for rows in stored if "uid" in rows), nodes], how="diagonal"),
                    pl.concat([*(rows for rows in stored if "uid" not in rows), edges], how="diagonal"),
                )
            return self._whole

    def _read_files(self) -> None:
        readers, reference = self._project.home / READERS_FILE, self._project.home / REFERENCE_FILE
        files = [path.read_bytes() if path.exists() else b"" for path in (readers, reference)]
        if files != self._files:
            graph = curated_graph(read_readers(readers).readers, reference_table(read_reference(reference)))
            self._curated = graph.nodes().with_columns(day=pl.lit(None, pl.Date)), graph.edges()
            self._files, self._whole = files, None

    def _read_days(self) -> None:
        store, tables = self._project.store("graph"), catalogue()
        stored = sorted(
            (day, name, fingerprint)
            for name, table in tables.items()
            if table.role == "graph"
            for day, fingerprint in store.fingerprints(table).items()
        )
        if stored == list(self._days):
            return
        days = {}
        for key in stored:
            if (rows := self._days.get(key)) is None:
                table = tables[key[1]]
                rows = store.read(table, [key[0]])
                if table in (GRAPH_NODES, GRAPH_EDGES):
                    rows = rows.filter(~is_curated(edges=table is GRAPH_EDGES))
            days[key] = rows.drop("source_label", "target_label", strict=False)
        self._days, self._whole = days, None
