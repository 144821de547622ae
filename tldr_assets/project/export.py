"""A stored table as one file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
import polars.selectors as cs

from tldr_assets.errors import StoreError, TableError
from tldr_assets.project.folder import Project
from tldr_assets.project.reading import Day, in_batches, stored_days
from tldr_assets.project.releases import read_live
from tldr_assets.tables import release_of
from tldr_assets.tables.table import Table


def export_table(project: Project, table: Table, target: Path, start: Day = None, end: Day = None) -> int:
    """Write the file, whole or not at all, and return its number of rows."""
    if not (write := _WRITERS.get(target.suffix.casefold())):
        raise TableError(f"{target.name} should end in one of {', '.join(_WRITERS)}")
    rows = []

    def counted(read: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        frame = read()
        rows.append(frame.height)
        return frame

    parts = (pl.defer(partial(counted, read), schema=table.schema) for read in _parts(project, table, start, end))
    frame = pl.concat([table.empty().lazy(), *parts])
    draft = target.with_name(f".{target.name}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        write(frame, draft)
        draft.replace(target)
    except OSError as error:
        raise StoreError(f"Can't write {target}: {error.strerror or error}") from error
    finally:
        if draft.exists():
            draft.unlink()
    return sum(rows)


def _parts(project: Project, table: Table, start: Day, end: Day) -> list[Callable[[], pl.DataFrame]]:
    if release_of(table):
        return [read_live(project, table).clone]
    read = project.store(table.role).read
    return [partial(read, table, days) for days in in_batches(stored_days(project, table, start, end))]


def _as_text(frame: pl.LazyFrame) -> pl.LazyFrame:
    return frame.with_columns(cs.binary().bin.encode("base64"), cs.datetime().dt.to_string("%+"))


def _write_csv(frame: pl.LazyFrame, path: Path) -> None:
    nested = [name for name, dtype in frame.collect_schema().items() if dtype.is_nested()]
    as_json = (
        pl.struct(v=name).struct.json_encode().str.slice(len('{"v":')).str.head(-1).alias(name) for name in nested
    )
    # A spreadsheet would run a cell that starts like a formula.
    inert = cs.string().str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}")
    _as_text(frame.with_columns(inert)).with_columns(as_json).sink_csv(path)


_WRITERS: dict[str, Callable[[pl.LazyFrame, Path], object]] = {
    ".jsonl": lambda frame, path: _as_text(frame).sink_ndjson(path),
    ".csv": _write_csv,
    ".parquet": lambda frame, path: frame.sink_parquet(path),
}
