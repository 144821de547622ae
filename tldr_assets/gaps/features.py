"""What the model may know about an article: how it is read everywhere but in the target."""

import polars as pl

from tldr_assets.errors import NotFoundError
from tldr_assets.settings.gaps import Pair


def require_languages(pair: Pair, languages: list[str]) -> None:
    if unknown := [code for code in (pair.source, pair.target) if code not in languages]:
        raise NotFoundError(
            f"The dump has no {' or '.join(unknown)} Wikipedia. It has: {', '.join(sorted(languages))}."
        )


def pair_features(views: pl.DataFrame, pair: Pair, wikis: int) -> pl.DataFrame:
    """One row per article of the source, in order, from `count_views`.

    `wiki`, `views` and `rank` are lists over the largest wikis that have it. `label` is its rank in the target, or null
    if it is missing there. Nothing else depends on the target, not even `sitelinks`: what is true of every article
    that the model learns from, and of none that it ranks, could only mislead it.
    """
    sizes = views["wiki"].value_counts().cast({"wiki": pl.String}).sort("count", "wiki", descending=[True, False])
    require_languages(pair, sizes["wiki"].to_list())
    largest = {pair.source, *sizes["wiki"].filter(sizes["wiki"] != pair.target).head(wikis)}
    wiki = pl.col("wiki")
    source = views.filter(wiki == pair.source).select("item", source_rank="rank")
    elsewhere = views.filter(wiki != pair.target, pl.col("item").is_in(source["item"].implode())).set_sorted("item")
    counts = elsewhere["item"].rle().struct.field("len").cast(pl.Int32)
    lists = (
        elsewhere.filter(wiki.is_in(list(largest))).group_by("item", maintain_order=True).agg("wiki", "views", "rank")
    )
    labels = views.filter(wiki == pair.target).select("item", label="rank")
    return lists.with_columns(source["source_rank"], sitelinks=counts).join(
        labels, on="item", how="left", maintain_order="left"
    )
