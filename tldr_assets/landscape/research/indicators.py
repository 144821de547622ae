"""Revealed comparative advantage, diversity and collaboration."""

import polars as pl

from tldr_assets.landscape.research.corpus import CELL, Corpus
from tldr_assets.tables.research import ALL_TOPICS


def country_advantage(corpus: Corpus, *, by_year: bool = True) -> pl.DataFrame:
    """Rows of `country_rca`, or with the years together, of `country_specialisms`."""
    credit = corpus.countries if by_year else corpus.countries.with_columns(year=0)
    return _advantage(corpus, credit, "country")


def institution_advantage(corpus: Corpus, work_institutions: pl.DataFrame) -> pl.DataFrame:
    return _advantage(corpus, corpus.credit(work_institutions, "institution_id"), "institution_id")


def _advantage(corpus: Corpus, credit: pl.DataFrame, entity: str) -> pl.DataFrame:
    """Balassa's index over the papers on any measured topic. A paper on several counts once in the totals."""
    settings, topics = corpus.settings, corpus.topics.lazy()
    sums = {"papers": pl.len(), "output": pl.sum("weight"), "cited": pl.sum("cited")}
    rows = credit.lazy().with_columns(cited=pl.col("weight") * pl.col("citations"))
    cells = rows.join(topics, on="work").group_by("year", "topic_id", entity).agg(**sums)
    totals = rows.join(topics, on="work", how="semi").group_by("year", entity).agg(**sums)
    totals = totals.with_columns(pl.col("output", "cited").sum().over("year").name.suffix("_world"))

    def index(measure: str) -> pl.Expr:
        own = pl.col(measure) / pl.col(f"{measure}_total")
        everyone = pl.col(measure).sum().over("year", "topic_id") / pl.col(f"{measure}_world")
        return (own / everyone).fill_nan(None)  # where nothing has been cited

    return corpus.labelled(
        cells.join(totals, on=["year", entity], suffix="_total")
        .with_columns(rca_papers=index("output"), rca_citations=index("cited").clip(0, settings.rca_cap))
        .filter(pl.col("papers") >= settings.rca_min_papers, pl.col("papers_total") >= settings.rca_min_total)
        .collect()
    )


def measure_diversity(corpus: Corpus) -> pl.DataFrame:
    """Rows of `research_diversity`: how a country's tags spread below each measured topic, and over all topics."""
    counts = (
        corpus.countries.lazy()
        .join(corpus.tags.lazy().select("work", "tag"), on="work")
        .group_by("year", "country", "tag")
        .agg(pl.sum("weight"), tags=pl.len())
        .collect()
    )
    weight = pl.col("weight")
    counts = counts.with_columns(squared=weight**2, logged=weight * weight.log(2))
    sums = (pl.sum("weight", "tags", "squared", "logged"), pl.len().alias("topics"))
    below = counts.join(corpus.measured.cast(counts.schema["tag"]), on="tag").group_by(CELL).agg(*sums)
    overall = counts.group_by("year", "country").agg(*sums).with_columns(topic_id=pl.lit(ALL_TOPICS))
    concentration = pl.col("squared") / weight**2
    return corpus.labelled(
        pl.concat([below.cast({"topic_id": pl.String}), overall], how="diagonal")
        .filter(pl.col("tags") >= corpus.settings.diversity_min_tags)
        .with_columns(
            shannon=(weight.log(2) - pl.col("logged") / weight).abs(),
            simpson=(1 - concentration).abs(),
            evenness=1 / concentration / pl.col("topics"),
        )
    )


def country_pairs(corpus: Corpus) -> pl.LazyFrame:
    """work, year, country_a, country_b, weight: each pair of a paper's countries."""
    rows = corpus.countries.lazy()
    pairs = (
        rows.select("work", "year", "weight", country_a="country")
        .join(rows.select("work", other="weight", country_b="country"), on="work")
        .filter(pl.col("country_a") < pl.col("country_b"))
    )
    product = pl.col("weight") * pl.col("other")
    return pairs if corpus.settings.counting == "full" else pairs.with_columns(product / product.sum().over("work"))


def count_collaborations(corpus: Corpus) -> pl.DataFrame:
    """Rows of `country_collaborations`, from every paper, whatever its topics."""
    pairs = country_pairs(corpus).group_by("year", "country_a", "country_b").agg(pl.sum("weight"), papers=pl.len())
    return corpus.labelled(pairs.collect())
