"""Telling Wikipedia's articles from its other pages, and from other projects' pages.

A colon doesn't tell: "2001: A Space Odyssey" is an article. Each wiki has its own names for its namespaces, so they are
learnt from the dump: "Jamii:" is one in Swahili because its pages are linked to "Category:" pages elsewhere.
"""

from typing import NamedTuple

import polars as pl

from tldr_assets.settings.gaps import language_code

_NOT_LANGUAGES = """
    commons species meta mediawiki wikidata sources incubator outreach wikimania wikifunctions foundation nostalgia
    test test2 testwikidata abstract
"""
# Every wiki accepts the English names. The others are a start for a dump with few links to learn from.
_NAMESPACES = """
    Category Template Wikipedia Portal Help Module File User Talk Draft MediaWiki Special TimedText Book Project
    Kategorie Vorlage Hilfe Catégorie Modèle Wikipédia Portail Aide Projet Categoría Plantilla Categoria Predefinição
    Kategoria Szablon Categorie Sjabloon Kategori Mall Категория Шаблон Википедия Портал Категорія تصنيف قالب
"""
_DISAMBIGUATION = r"\((?:disambiguation|Begriffsklärung|homonymie|desambiguación|disambigua|значения)\)$"
_MAIN_PAGE = 5296

# A namespace's colon is never followed by a space.
_PREFIX = pl.col("title").str.extract(r"^([^:]+):[^ ]").alias("prefix")
_HAS_COLON = pl.col("title").str.contains(":", literal=True)


class OtherPages(NamedTuple):
    namespaces: pl.DataFrame  # wiki, prefix
    items: pl.DataFrame  # item


def wikipedia_links(sitelinks: pl.DataFrame) -> pl.DataFrame:
    """`item, wiki, title`, for the sitelinks that lead to a Wikipedia and aren't known to be its own pages."""
    sites = (site for site in sitelinks["site"].unique() if site.endswith("wiki"))
    codes = {site: code for site in sites if (code := language_code(site)) not in _NOT_LANGUAGES.split()}
    return sitelinks.filter(pl.col("site").is_in(list(codes)), ~pl.col("internal")).select(
        "item",
        wiki=pl.col("site").replace_strict(codes, return_dtype=pl.String),
        title=pl.col("title").str.replace_all("_", " ", literal=True),
    )


def find_other_pages(links: pl.LazyFrame) -> OtherPages:
    """From all of a dump's Wikipedia links."""
    known = pl.col("prefix").is_in(_NAMESPACES.split())
    prefixed = links.filter(_HAS_COLON).select("item", "wiki", _PREFIX).drop_nulls().collect(engine="streaming")
    suspects = links.filter(~_HAS_COLON).select("item").join(prefixed.lazy(), on="item", how="semi")
    plain = suspects.unique().collect(engine="streaming")["item"]
    beside_a_namespace = pl.col("item").is_in(prefixed.filter(known)["item"].implode())
    namespaces = (
        prefixed.group_by("wiki", "prefix")
        .agg(votes=beside_a_namespace.cast(pl.Int32).sum() - pl.col("item").is_in(plain.implode()).cast(pl.Int32).sum())
        .filter(known | (pl.col("votes") > 0))
        .drop("votes")
    )
    # Where a wiki's prefix is too rare to be learnt, the page's fellows give it away.
    only_prefixed = prefixed.join(namespaces, on=["wiki", "prefix"]).filter(~pl.col("item").is_in(plain.implode()))
    named = links.filter(pl.col("title").str.contains(_DISAMBIGUATION) | (pl.col("item") == _MAIN_PAGE)).select("item")
    return OtherPages(namespaces, pl.concat([only_prefixed.select("item"), named.collect(engine="streaming")]).unique())


def only_articles(links: pl.DataFrame, others: OtherPages) -> pl.DataFrame:
    """Any part of the links, without the other pages."""
    return (
        links.join(others.items, on="item", how="anti")
        .with_columns(pl.when(_HAS_COLON).then(_PREFIX).alias("prefix"))
        .join(others.namespaces, on=["wiki", "prefix"], how="anti")
        .drop("prefix")
    )
