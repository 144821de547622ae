"""How each source fared."""

import polars as pl

from tldr_assets.tables.table import Column, Table

SOURCE_HEALTH = Table(
    "source_health",
    grain="feed, folder or other source that was asked for items that day",
    key=("origin",),
    columns=(
        Column("origin", pl.String, "The source, as in `raw_content`. It holds no part of a URL but the host."),
        Column("source", pl.String, "Its name, for people."),
        Column("kind", pl.String, "Such as `feed` or `folder`."),
        Column(
            "status",
            pl.String,
            "At the day's last poll: `ok`, `empty` (nothing new that day), `stale` (silent for longer than is usual "
            "for it) or `failed`.",
        ),
        Column("cause", pl.String, "What is wrong, such as `answered 404 Not Found`; null if nothing is."),
        Column("last_success", pl.Date, "The last day on which it could be read; null if there is none."),
    ),
)
