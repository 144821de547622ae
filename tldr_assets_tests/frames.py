"""Small valid frames, so that a test spells out only the columns that it is about."""

from datetime import date

import polars as pl

from tldr_assets.tables.intake import CONTENT

DAY = date(2025, 3, 10)


def frame(table, rows):
    """Rows of a table, on `DAY` unless they say otherwise. Lists not given are empty, and the rest null."""
    defaults = {name: [] if dtype == pl.List else None for name, dtype in table.schema.items()}
    defaults |= {"day": DAY} if table.daily else {}
    return table.conform(pl.DataFrame([defaults | row for row in rows], schema=table.schema))


def articles(*rows):
    """Rows of `content`, each a text or a dict; ids count up from c000."""
    defaults = {"title": "", "text": "", "source": "Gazette", "revisions": 1, "metadata": "{}"}
    given = [{"text": row} if isinstance(row, str) else row for row in rows]
    return frame(CONTENT, [defaults | {"content_id": f"c{at:03}"} | row for at, row in enumerate(given)])
