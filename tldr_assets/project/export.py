"""A stored table as one file."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

import polars as pl
import polars.selectors as cs

from tldr_assets.errors import StoreError, TableError
from tldr_assets.project.folder import Project
from tldr_assets.project.reading import Day, in_batches, stored_days
from tldr_assets.tables.table import Table


def export_table(project: Project, table: Table, target: Path, start: Day = None, end: Day = None) -> int:
    """Write the file, whole or not at all, and return its number of rows."""
    if not (write := _WRITERS.get(target.suffix.casefold())):
        raise TableError(f"{target.name} should end in one of {', '.join(_WRITERS)}")
    store, rows = project.store(table.role), []

    def read(days: Sequence[date]) -> pl.DataFrame:
        frame = store.read(table, days)
        rows.append(frame.height)
        return frame

    batches = in_batches(stored_days(project, table, start, end))
    frame = pl.concat([table.empty().lazy(), *(pl.defer(partial(read, days), schema=table.schema) for days in batches)])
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
