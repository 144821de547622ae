"""A declared table in Postgres: creating it, filling it and reading it. `name` is its name there."""

import io
from collections.abc import Sequence
from datetime import date

import polars as pl
from psycopg import sql

from tldr_assets.errors import StoreError
from tldr_assets.stores.postgres.columns import from_copy, selection, sql_type, to_copy
from tldr_assets.stores.postgres.database import Cursor
from tldr_assets.tables.table import Table

# A table's comment tells ours from one of the same name that someone else made.
_OURS = "Written by tldr-assets."
_ROWS_PER_CHUNK = 50_000


def stored_types(cursor: Cursor, name: str) -> dict[str, str]:
    """Each column's SQL type; empty if there is no such table or view."""
    cursor.execute(
        "SELECT attname, format_type(atttypid, NULL) FROM pg_attribute "
        "WHERE attrelid = to_regclass(quote_ident(%s)) AND attnum > 0 AND NOT attisdropped",
        [name],
    )
    return dict(cursor.fetchall())


def is_as_declared(cursor: Cursor, name: str, table: Table) -> bool:
    stored = stored_types(cursor, name)
    return all(stored.get(column.name) == sql_type(column.dtype) for column in table.stored_columns)


def require_ours(cursor: Cursor, name: str) -> None:
    cursor.execute(
        "SELECT obj_description(oid, 'pg_class') FROM pg_class WHERE oid = to_regclass(quote_ident(%s))", [name]
    )
    if (found := cursor.fetchone()) and not (found[0] or "").startswith(_OURS):
        raise StoreError(
            f"The database {cursor.connection.info.dbname} has a table {name} that tldr-assets didn't make. "
            "Rename it, or give this project a database of its own."
        )


def create_table(cursor: Cursor, name: str, table: Table) -> None:
    """Create it, or bring it up to its declaration. Columns that are no longer declared are left as they are."""
    require_ours(cursor, name)
    stored, relation = stored_types(cursor, name), sql.Identifier(name)
    if not stored:
        cursor.execute(sql.SQL("CREATE TABLE {} ()").format(relation))
        cursor.execute(sql.SQL("COMMENT ON TABLE {} IS {}").format(relation, f"{_OURS} One row per {table.grain}."))
    for column in table.stored_columns:
        if stored.get(column.name) != (wanted := sql_type(column.dtype)):
            change = "ALTER {1} TYPE {2} USING {1}::text::{2}" if column.name in stored else "ADD {1} {2}"
            statements = sql.SQL(f"ALTER TABLE {{0}} {change}; COMMENT ON COLUMN {{0}}.{{1}} IS {{3}}")
            cursor.execute(
                statements.format(relation, sql.Identifier(column.name), sql.SQL(wanted), column.description)
            )
    if table.daily and not stored:
        # Keys are checked before a write. An index on them would refuse long ones, and slow COPY severalfold.
        cursor.execute(sql.SQL("CREATE INDEX ON {} (day)").format(relation))


def copy_rows(cursor: Cursor, name: str, frame: pl.DataFrame, *, freeze: bool = False) -> None:
    """Add the rows with one COPY, encoding each chunk while the server takes the one before.

    `freeze` is for a table made in this transaction: even a reader whose snapshot is older then sees its rows.
    """
    columns = sql.SQL(", ").join(map(sql.Identifier, frame.columns))
    encoded = [to_copy(column, dtype) for column, dtype in frame.schema.items()]
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT csv, FREEZE {})").format(sql.Identifier(name), columns, freeze)
    with cursor.copy(statement) as copy:
        for chunk in frame.iter_slices(_ROWS_PER_CHUNK):
            buffer = io.BytesIO()
            chunk.select(encoded).write_csv(buffer, include_header=False, quote_style="non_numeric")
            copy.write(buffer.getvalue())


def read_rows(
    cursor: Cursor,
    name: str,
    table: Table,
    days: Sequence[date] | None = None,
    columns: Sequence[str] | None = None,
    where: sql.Composable | None = None,
) -> pl.DataFrame:
    """The rows of a table or view, in the order of the key. A column that it doesn't have yet is null."""
    shown = table.empty().select(columns or pl.all())
    if not (stored := stored_types(cursor, name)):
        return shown
    schema = {column: table.schema[column] for column in (*table.stored_key, *shown.columns)}
    selected = sql.SQL(", ").join(
        sql.SQL(selection(dtype)).format(sql.Identifier(column)) if column in stored else sql.NULL
        for column, dtype in schema.items()
    )
    # The leading 0 keeps a row of nulls from being an empty line.
    query = sql.SQL("SELECT 0, {} FROM {}").format(selected, sql.Identifier(name))
    on_days = True if days is None else sql.SQL("day = ANY({}::date[])").format(list(days))
    query += sql.SQL(" WHERE {} AND ({})").format(on_days, True if where is None else where)
    buffer = io.BytesIO()
    with cursor.copy(sql.SQL("COPY ({}) TO STDOUT (FORMAT csv, FORCE_QUOTE *)").format(query)) as copy:
        buffer.writelines(copy)
    if not buffer.tell():
        return shown
    text = pl.read_csv(buffer.getvalue(), has_header=False, schema=dict.fromkeys(["", *schema], pl.String))
    rows = text.select(from_copy(column, dtype) for column, dtype in schema.items())
    # Sorted here, because the server's order depends on its locale.
    return (rows.sort(table.stored_key) if table.stored_key else rows).select(shown.columns)
