"""Each article's views, and its rank among its wiki's articles."""

from collections.abc import Iterable

import numpy as np
import polars as pl

# Titles are matched by a 64-bit hash, so that none has to stay in memory.
_PAGE = pl.concat_str("wiki", "title", separator=" ").hash().alias("page")


def count_views(articles: Iterable[pl.DataFrame], pageviews: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """`item, wiki, views, rank` for every article, in order of item. Both inputs come in parts of any size.

    `rank` ascends with views, ties sharing the lowest, over the number of articles that were read; unread is 0.
    """
    wiki = pl.col("wiki").cast(pl.Categorical)
    pages = pl.concat([part.select("item", wiki, _PAGE) for part in articles]).sort("page")
    keys, views = pages["page"].to_numpy(), np.zeros(pages.height, np.int64)
    for part in pageviews:
        read = part.select(_PAGE, "views").sort("page")
        at = np.searchsorted(keys, read["page"].to_numpy()).clip(max=len(keys) - 1)
        found = keys[at] == read["page"].to_numpy()
        np.add.at(views, at[found], read["views"].to_numpy()[found])
    counted = pages.select("item", "wiki", views=views)
    del pages, keys
    seen = pl.when(pl.col("views") > 0).then("views")
    rank = (seen.rank("min") / seen.count()).fill_null(0).cast(pl.Float32)
    # Should a dump give an item two pages in one wiki, the more read one counts.
    return pl.concat(
        one_wiki.sort("item", "views")
        .filter(pl.col("item").ne_missing(pl.col("item").shift(-1)))
        .with_columns(rank=rank)
        for one_wiki in sorted(counted.partition_by("wiki"), key=lambda rows: rows["wiki"][0])
    ).sort("item", maintain_order=True)
