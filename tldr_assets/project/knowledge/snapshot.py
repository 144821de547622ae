"""The graph as it is now: the stored days, with the reference knowledge, readers and requests of the YAML files."""

from collections.abc import Callable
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
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES
from tldr_assets.tables.research import COLLABORATION_EDGES, COLLABORATION_NODES

Frames = tuple[pl.DataFrame, pl.DataFrame]  # nodes and edges
_PARTS = ((COLLABORATION_NODES, COLLABORATION_EDGES), (GRAPH_NODES, GRAPH_EDGES))
_Day = tuple[int, date, str | None, str | None]  # of one part, with its two fingerprints


class Snapshots:
    """Indexes that are made again when a file or a stored day has changed. Only the changed days are read again."""

    def __init__(self, project: Project, keep: Callable[[pl.DataFrame, pl.DataFrame], Frames]) -> None:
        """`keep` gives the part of a stored day that is to be held in memory."""
        self._project, self._keep = project, keep
        self._lock = RLock()
        self._files: list[bytes] | None = None
        self._curated = GRAPH_NODES.empty(), GRAPH_EDGES.empty()
        self._days: dict[_Day, Frames] = {}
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
                parts = zip(*self._days.values(), self._curated, strict=True)
                self._whole = GraphIndex(*(pl.concat(frames, how="diagonal") for frames in parts))
            return self._whole

    def _read_files(self) -> None:
        readers, reference = self._project.home / READERS_FILE, self._project.home / REFERENCE_FILE
        files = [path.read_bytes() if path.exists() else b"" for path in (readers, reference)]
        if files != self._files:
            graph = curated_graph(read_readers(readers).readers, reference_table(read_reference(reference)))
            self._curated = graph.nodes().with_columns(day=pl.lit(None, pl.Date)), graph.edges()
            self._files, self._whole = files, None

    def _read_days(self) -> None:
        store, stored = self._project.store("graph"), list[_Day]()
        for part, tables in enumerate(_PARTS):
            nodes, edges = map(store.fingerprints, tables)
            stored += [(part, day, nodes.get(day), edges.get(day)) for day in sorted({*nodes, *edges})]
        if stored != list(self._days):
            self._whole = None
            self._days = {key: self._days.get(key) or self._read_day(*key[:2]) for key in stored}

    def _read_day(self, part: int, day: date) -> Frames:
        nodes, edges = (self._project.store("graph").read(table, [day]) for table in _PARTS[part])
        edges = edges.filter(~is_curated(edges=True)).drop("source_label", "target_label")
        return self._keep(nodes.filter(~is_curated(edges=False)), edges)
