"""Made-up Wikipedias as dumps, in the formats that Wikimedia publishes."""

import gzip
from datetime import date
from pathlib import Path

import polars as pl

_ROWS_PER_STATEMENT = 20_000


def write_dumps(pages: pl.DataFrame, folder: Path, day: date) -> tuple[Path, Path]:
    """The `wb_items_per_site` and monthly pageview dumps of `item, wiki, title, views`."""
    title = pl.col("title").str.replace_all("\\", "\\\\", literal=True)
    site = pl.col("wiki").str.replace_all("-", "_") + "wiki"
    row = pl.format("({},{},'{}','{}')", "index", "item", site, title.str.replace_all("'", "\\'", literal=True))
    quoted = '"' + title.str.replace_all('"', '\\"', literal=True) + '"'
    page = pl.when(title.str.contains('"')).then(quoted).otherwise("title").str.replace_all(" ", "_")
    line = pl.format("{}.wikipedia {} {} desktop {} A{}\n", "wiki", page, "item", "views", "views")

    folder.mkdir(parents=True, exist_ok=True)
    sitelinks = folder / f"wikidatawiki-{day:%Y%m%d}-wb_items_per_site.sql.gz"
    pageviews = folder / f"pageviews-{day:%Y%m}-user.gz"
    with gzip.open(sitelinks, "wt", 1, "utf-8") as links, gzip.open(pageviews, "wt", 1, "utf-8") as views:
        links.write("-- MySQL dump\n")
        for part in pages.with_row_index().iter_slices(_ROWS_PER_STATEMENT):
            links.write(f"INSERT INTO `wb_items_per_site` VALUES {part.select(row.str.join(',')).item()};\n")
            views.write(part.filter(pl.col("views") > 0).select(line.str.join("")).item())
        links.write("-- Dump completed\n")
    return sitelinks, pageviews
