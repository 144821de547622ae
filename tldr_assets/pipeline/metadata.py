"""What Dagster's UI shows of a table."""

from collections.abc import Collection
from typing import Any

import dagster as dg
import polars as pl

from tldr_assets.tables.table import Table

_PREVIEW_ROWS = 5
_PREVIEW_CHARACTERS = 120


def declared_metadata(table: Table) -> dict[str, Any]:
    columns = [
        dg.TableColumn(
            column.name,
            column.type_name,
            column.description,
            dg.TableColumnConstraints(nullable=column.name not in table.stored_key),
        )
        for column in table.stored_columns
    ]
    return {
        "dagster/column_schema": dg.TableSchema(columns),
        "dagster/table_name": table.name,
        "key": ", ".join(table.stored_key),
    }


def device_metadata(gpu_work: Collection[str]) -> dict[str, Any]:
    return {"device": "cuda", "on the GPU": ", ".join(sorted(gpu_work))} if gpu_work else {"device": "cpu"}


def row_metadata(table: Table, rows: pl.DataFrame) -> dict[str, Any]:
    """The count and the first rows. The preview is a table and not Markdown, so articles' text stays text."""
    if rows.is_empty():
        return {"dagster/row_count": 0}
    types = rows.schema if table.open else table.schema
    shown = [name for name, dtype in types.items() if name != "day" and not (dtype.is_nested() or dtype == pl.Binary)]
    first = rows.head(_PREVIEW_ROWS)
    records = [
        dg.TableRecord({name: "" if row[name] is None else str(row[name])[:_PREVIEW_CHARACTERS] for name in shown})
        for row in first[shown].iter_rows(named=True)
    ]
    schema = dg.TableSchema([dg.TableColumn(name) for name in shown])
    return {"dagster/row_count": rows.height} | ({"preview": dg.MetadataValue.table(records, schema)} if shown else {})
