"""Revealed comparative advantage, diversity and collaboration."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import sparse

from tldr_assets.landscape.research.corpus import Corpus
from tldr_assets.tables.research import ALL_TOPICS, RESEARCH_DIVERSITY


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
    credit, tags, measured = corpus.countries, corpus.tags, corpus.measured
    if credit.is_empty() or tags.is_empty():
        return RESEARCH_DIVERSITY.empty()
    # A place is a country in a year. Multiplying sparse matrices counts its tags without a row for each.
    packed = credit["year"] * 2**16 + credit["country"].to_physical()
    first = packed.arg_unique()
    place = packed.replace_strict(packed[first], pl.int_range(len(first), eager=True))
    works, kinds = corpus.papers.height, corpus.topic_hierarchy.height
    tagged = _matrix(tags["work"], tags["tag"].to_physical(), (works, kinds))
    counts = _matrix(place, credit["work"], (len(first), works)) @ tagged
    weights = counts
    if corpus.settings.counting == "fractional":
        weights = _matrix(place, credit["work"], (len(first), works), credit["weight"]) @ tagged

    groups = pl.Series([*measured["topic_id"].unique().sort(), ALL_TOPICS])
    below = measured["tag"].cast(tags.schema["tag"]).to_physical(), measured["topic_id"].rank("dense") - 1
    members = sparse.hstack([_matrix(*below, (kinds, len(groups) - 1)), np.ones((kinds, 1))], format="csr")

    def summed(values: np.ndarray, like: sparse.csr_array = weights) -> np.ndarray:
        return np.ravel((sparse.csr_array((values, like.indices, like.indptr), like.shape) @ members).toarray())

    cells = credit.select("year", "country")[first].join(
        groups.to_frame("topic_id"), how="cross", maintain_order="left_right"
    )
    cells = cells.with_columns(
        tags=summed(counts.data, counts).astype(int),
        topics=summed(np.ones(weights.nnz)).astype(int),
        weight=summed(weights.data),
        squared=summed(weights.data**2),
        logged=summed(weights.data * np.log2(weights.data)),
    )
    weight = pl.col("weight")
    concentration = pl.col("squared") / weight**2
    return corpus.labelled(
        cells.filter(pl.col("tags") >= corpus.settings.diversity_min_tags).with_columns(
            shannon=(weight.log(2) - pl.col("logged") / weight).abs(),
            simpson=(1 - concentration).abs(),
            evenness=1 / concentration / pl.col("topics"),
        )
    )


def _matrix(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int], values: ArrayLike = 1.0) -> sparse.csr_array:
    at = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return sparse.csr_array((np.full(len(at[0]), values, float), at), shape)


def country_pairs(corpus: Corpus) -> pl.LazyFrame:
    """work, year, country_a, country_b, weight: each pair of a paper's countries."""
    work = pl.col("work")
    rows = corpus.countries.lazy().sort("work").filter((work == work.shift()) | (work == work.shift(-1)))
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
