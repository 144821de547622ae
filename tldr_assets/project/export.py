"""A stored table as one file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from tldr_assets.errors import StoreError, TableError
from tldr_assets.project.folder import Project
from tldr_assets.project.reading import Day, in_batches, stored_days
from tldr_assets.project.releases import read_live
from tldr_assets.stores.files import replacing
from tldr_assets.stores.flat import for_csv, for_json
from tldr_assets.tables import release_of
from tldr_assets.tables.table import Table


def export_table(project: Project, table: Table, target: Path, start: Day = None, end: Day = None) -> int:
    """Write the file, whole or not at all, and return its number of rows."""
    if not (write := _WRITERS.get(target.suffix.casefold())):
        raise TableError(f"{target.name} should end in one of {', '.join(_WRITERS)}")
    rows: list[int] = []

    def counted(read: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        frame = pl.concat([empty, read()], how="diagonal_relaxed") if table.open else read()
        rows.append(frame.height)
        return frame

    reads = _parts(project, table, start, end)
    # A user's own table shows its columns only when it is read, and they may differ by day.
    empty = pl.concat([table.empty(), *(read().clear() for read in reads if table.open)], how="diagonal_relaxed")
    frame = pl.concat([empty.lazy(), *(pl.defer(partial(counted, read), schema=empty.schema) for read in reads)])
    try:
        with replacing(target) as draft:
            write(frame, draft)
    except OSError as error:
        raise StoreError(f"Can't write {target}: {error.strerror or error}") from error
    return sum(rows)


def _parts(project: Project, table: Table, start: Day, end: Day) -> list[Callable[[], pl.DataFrame]]:
    if release_of(table):
        return [read_live(project, table).clone]
    read = project.store(table.role).read
    return [partial(read, table, days) for days in in_batches(stored_days(project, table, start, end))]


_WRITERS: dict[str, Callable[[pl.LazyFrame, Path], object]] = {
    ".jsonl": lambda frame, path: for_json(frame).sink_ndjson(path),
    ".csv": lambda frame, path: for_csv(frame).sink_csv(path),
    ".parquet": lambda frame, path: frame.sink_parquet(path),
}
