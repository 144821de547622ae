"""Every research indicator for generated works, and RCA, diversity and collaboration beside plain pandas."""

import argparse
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness.measuring import megabytes
from tldr_assets.briefing.embed import to_column
from tldr_assets.landscape.research import indicators
from tldr_assets.landscape.research.corpus import Corpus, count_gaps, summarise_topics
from tldr_assets.landscape.research.entities import author_shares
from tldr_assets.landscape.research.front_end import front_end_tables
from tldr_assets.landscape.research.gender import measure_gender
from tldr_assets.landscape.research.similarity import compare_countries
from tldr_assets.landscape.research.topics import count_topics
from tldr_assets.settings.research import ResearchSettings

SETTINGS = ResearchSettings()
RANDOM = np.random.default_rng(0)
TOPICS, PER_SUBFIELD, DIMENSIONS = 4500, 18, 384
COUNTRIES = pl.Series([a + b for a in "ABCDEFGHIJ" for b in "ABCDEFGHIJKLMNO"])
NAMES = pl.DataFrame({"name": COUNTRIES.str.to_titlecase() + "na", "female": np.linspace(0, 1, len(COUNTRIES))})
CELL = ["year", "topic_id", "country"]


def skewed(kinds: int, size: int) -> np.ndarray:
    return (kinds * RANDOM.random(size) ** 3).astype(int)


def coded(prefix: str, numbers: np.ndarray) -> pl.Series:
    return prefix + pl.Series(numbers).cast(pl.String)


def generate(size: int) -> dict[str, pl.DataFrame]:
    """Three authors and three tags a work; a co-author is abroad one time in four."""
    ids, owner = coded("W", 10**9 + np.arange(size)), np.repeat(np.arange(size), 3)
    home = np.where(RANDOM.random(3 * size) < 0.25, skewed(150, 3 * size), skewed(150, size)[owner])
    people = pl.DataFrame({"work_id": ids[owner], "position": np.tile([1, 2, 3], size), "country": COUNTRIES[home]})
    people = people.with_columns(institution_id=coded("I", 200 * home + skewed(200, 3 * size)))
    tags = (skewed(TOPICS, size)[owner] + RANDOM.integers(0, 30, 3 * size)) % TOPICS
    topics = {"topic_id": coded("T", np.arange(TOPICS)), "parent_id": coded("S", np.arange(TOPICS) // PER_SUBFIELD)}
    subfields = {"topic_id": topics["parent_id"].unique(), "level": "subfield"}
    hierarchy = pl.concat([pl.DataFrame(topics | {"level": "topic"}), pl.DataFrame(subfields)], how="diagonal")
    works = {"work_id": ids, "year": RANDOM.integers(2014, 2026, size, np.int32), "citations": skewed(200, size)}
    return {
        "works": pl.DataFrame(
            works | {"doi": ids, "title_only": False, "authors_complete": True, "is_retracted": False}
        ),
        "work_topics": pl.DataFrame({"work_id": ids[owner], "topic_id": coded("T", tags)}).unique(maintain_order=True),
        "work_countries": author_shares(people, "country").sort("work_id", "country"),
        "topic_hierarchy": hierarchy.with_columns(name="topic_id"),
        "work_institutions": author_shares(people, "institution_id").sort("work_id", "institution_id"),
        "authorships": people.select(
            "work_id",
            author_id=coded("A", skewed(size, 3 * size)),
            name=NAMES["name"][skewed(150, 3 * size)] + " Example",
            countries=pl.concat_list("country"),
        ),
    }


def vectors(ids: pl.Series) -> Iterator[pl.DataFrame]:
    given = to_column(RANDOM.normal(size=(5000, DIMENSIONS)).astype(np.float32))
    for batch in ids.to_frame().iter_slices(len(given)):
        yield batch.with_columns(given[: batch.height], model=pl.lit("given"))


def with_pandas(frames: dict[str, pd.DataFrame]) -> dict[str, pd.Series]:
    places = frames["work_countries"].merge(frames["works"][["work_id", "year", "citations"]])
    kept = frames["topic_frequency"].query("measured")["topic_id"]
    parents = frames["topic_hierarchy"].rename(columns={"topic_id": "tag", "parent_id": "topic_id"})
    all_tags = frames["work_topics"].rename(columns={"topic_id": "tag"})
    tags = all_tags.merge(parents.loc[parents["topic_id"].isin(kept), ["tag", "topic_id"]])

    rows = places.merge(tags[["work_id", "topic_id"]].drop_duplicates())
    sums = {"papers": ("citations", "size"), "cited": ("citations", "sum")}
    totals = rows.drop_duplicates(["work_id", "country"]).groupby(["year", "country"], as_index=False).agg(**sums)
    totals["world"] = totals.groupby("year")["cited"].transform("sum")
    cells = rows.groupby(CELL, as_index=False).agg(**sums).merge(totals, on=["year", "country"], suffixes=("", "_all"))
    everyone = cells.groupby(["year", "topic_id"])["cited"].transform("sum") / cells["world"]
    rca = (cells["cited"] / cells["cited_all"] / everyone).clip(upper=6)

    def shannon(tagged: pd.DataFrame, keys: list[str]) -> pd.Series:
        counts = places.merge(tagged).groupby([*keys, "tag"], as_index=False).size()
        share = counts["size"] / counts.groupby(keys)["size"].transform("sum")
        found = counts.assign(bits=-share * np.log2(share), squared=share**2).groupby(keys)[["size", "bits", "squared"]]
        return found.sum().query("size >= 11")["bits"]

    pairs = places.merge(places[["work_id", "country"]], on="work_id").query("country_x < country_y")
    return {
        "rca_citations": rca[(cells["papers"] >= 10) & (cells["papers_all"] >= 11)],
        "shannon": pd.concat([shannon(tags, CELL), shannon(all_tags, ["year", "country"])], ignore_index=True),
        "papers": pairs.groupby(["year", "country_x", "country_y"]).size(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="how many works")
    frames = generate(parser.parse_args().size)
    institutions, authorships = frames.pop("work_institutions"), frames.pop("authorships")

    started = time.perf_counter()
    frames["topic_frequency"] = count_topics(frames["work_topics"], frames["topic_hierarchy"], SETTINGS)
    filtered = time.perf_counter()
    corpus = Corpus(SETTINGS, **frames)
    ours = {
        "rca_citations": indicators.country_advantage(corpus),
        "shannon": indicators.measure_diversity(corpus),
        "papers": indicators.count_collaborations(corpus),
    }
    three = time.perf_counter() - filtered
    indicators.country_advantage(corpus, by_year=False)
    indicators.institution_advantage(corpus, institutions)
    compare_countries(corpus, vectors)
    front_end_tables(corpus, ours["rca_citations"], ours["shannon"], measure_gender(corpus, authorships, NAMES))
    summarise_topics(corpus)
    count_gaps(corpus)
    peak = megabytes() / 1000
    print(f"All indicators: {time.perf_counter() - started:.1f} s; peak memory with the input: {peak:.2f} GB")

    converted = {name: frame.to_pandas() for name, frame in frames.items()}
    started = time.perf_counter()
    theirs = with_pandas(converted)
    peer = time.perf_counter() - started
    for column, values in theirs.items():
        np.testing.assert_allclose(np.sort(ours[column][column].to_numpy()), np.sort(values.to_numpy()), atol=1e-6)
    print(f"RCA, diversity and collaboration: {three:.2f} s; pandas, with equal results: {peer:.2f} s")
    print(f"Ratio: {peer / three:.1f}x")


if __name__ == "__main__":
    main()
