"""The `mentions` table."""

import re
from collections.abc import Sequence

import polars as pl

from tldr_assets.tables.names import MENTIONS


def _spellings(reference: pl.DataFrame) -> list[tuple[str, str, str]]:
    rows = reference.select("reference_id", "type", "name", "aliases").iter_rows()
    return [(key, kind, spelling) for key, kind, name, aliases in rows for spelling in (name, *aliases)]


def find_mentions(content: pl.DataFrame, reference: pl.DataFrame) -> pl.DataFrame:
    """One row per name in each article."""
    spellings = _spellings(reference)
    rows = {
        (day, content_id, spelling): (day, content_id, spelling, kind, count, key)
        for day, content_id, title, text in content.select("day", "content_id", "title", "text").iter_rows()
        for key, kind, spelling in spellings
        if (count := len(re.findall(rf"\b{re.escape(spelling)}\b", f"{title}\n{text}")))
    }
    return MENTIONS.conform(pl.DataFrame(list(rows.values()), schema=MENTIONS.schema, orient="row"))


def known_names_in(texts: Sequence[str], reference: pl.DataFrame) -> list[list[str]]:
    """The reference ids that each text names."""
    spellings = _spellings(reference)
    return [
        sorted({key for key, _, spelling in spellings if re.search(rf"(?i)\b{re.escape(spelling)}\b", text)})
        for text in texts
    ]
