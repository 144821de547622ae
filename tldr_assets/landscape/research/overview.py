"""What the landscape page shows: each figure, with the papers behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from tldr_assets.landscape.research.corpus import Corpus, listed_settings
from tldr_assets.landscape.research.indicators import country_pairs
from tldr_assets.settings.research import ResearchSettings
from tldr_assets.tables import research as tables
from tldr_assets.tables import works as base
from tldr_assets.tables.table import Table

Row = dict[str, Any]

_CORPUS = (base.WORKS, base.WORK_TOPICS, base.WORK_COUNTRIES, base.TOPIC_HIERARCHY, tables.TOPIC_FREQUENCY)
SHOWN_TABLES = (
    *_CORPUS,
    *(base.COUNTRIES, base.COUNTRY_INDICATORS, base.JOURNALS, base.RESEARCH_SOURCES),
    *(tables.COUNTRY_SPECIALISMS, tables.RESEARCH_DIVERSITY, tables.COUNTRY_COLLABORATIONS),
    *(tables.RESEARCH_COVERAGE, tables.RESEARCH_SETTINGS),
)
PAPERS_PER_FIGURE = 10
_HEAT_TOPICS, _HEAT_COUNTRIES, _TRENDS, _NETWORK_COUNTRIES, _LINKS = 16, 12, 9, 20, 70


@dataclass(frozen=True)
class Overview:
    """Each figure has `papers`, their number, and `top`, the ids of the most cited."""

    settings: ResearchSettings
    coverage: dict[str, int]
    sources: list[Row]
    countries: dict[str, Row]  # those with papers, the most first; each with `output` and the World Bank's `facts`
    topics: dict[str, str]  # the heat map's rows, and their names
    specialisms: list[Row]
    diversity: list[Row]
    links: list[Row]
    papers: dict[str, Row]


def survey(frames: Mapping[Table, pl.DataFrame]) -> Overview:
    settings = listed_settings(frames[tables.RESEARCH_SETTINGS])
    corpus = Corpus(settings, **{table.name: frames[table] for table in _CORPUS})

    def behind(figures: pl.DataFrame, members: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
        members = corpus.labelled(members.select("work", *keys)).join(figures, on=keys, how="semi")
        cited = members.join(corpus.papers.drop("year"), on="work").sort(-pl.col("citations"), "work")
        lists = cited.group_by(keys).agg(papers=pl.len(), top=pl.col("work_id").head(PAPERS_PER_FIGURE))
        return figures.drop("papers", strict=False).join(lists, on=keys, maintain_order="left")

    latest = frames[base.COUNTRY_INDICATORS].sort("year").unique(["country", "indicator"], keep="last")
    facts = latest.sort("indicator").group_by("country").agg(facts=pl.struct("name", "year", "value"))
    outputs = corpus.labelled(corpus.countries.group_by("country").agg(output=pl.sum("weight")))
    outputs = outputs.join(frames[base.COUNTRIES], on="country").join(facts, on="country", how="left")
    countries = behind(outputs.sort(-pl.col("output"), "country"), corpus.countries, ["country"])

    specialisms = frames[tables.COUNTRY_SPECIALISMS].with_columns(rca=f"rca_{settings.rca_by}").drop_nulls("rca")
    specialisms = specialisms.filter(
        pl.col("country").is_in(_leading(specialisms, "country", "papers", _HEAT_COUNTRIES))
    )
    topics = _leading(specialisms, "topic_id", "papers", _HEAT_TOPICS)
    specialisms = behind(specialisms.filter(pl.col("topic_id").is_in(topics)), corpus.cells, ["topic_id", "country"])

    diversity = frames[tables.RESEARCH_DIVERSITY].filter(topic_id=tables.ALL_TOPICS)
    diversity = diversity.filter(pl.col("country").is_in(_leading(diversity, "country", "tags", _TRENDS)))
    diversity = behind(diversity, corpus.countries.join(corpus.tags, on="work", how="semi"), ["year", "country"])

    pair = ["country_a", "country_b"]
    links = frames[tables.COUNTRY_COLLABORATIONS].group_by(pair).agg(pl.col("weight").sum().round(6))
    ends = links.unpivot(pair, index="weight", value_name="country")
    links = links.filter(pl.all_horizontal(pl.col(pair).is_in(_leading(ends, "country", "weight", _NETWORK_COUNTRIES))))
    links = behind(links.sort(-pl.col("weight"), *pair).head(_LINKS), country_pairs(corpus).collect(), pair)

    shown = {work for figures in (countries, specialisms, diversity, links) for top in figures["top"] for work in top}
    journals = frames[base.JOURNALS].select("journal_id", journal="name")
    papers = corpus.works.filter(pl.col("work_id").is_in(shown)).join(journals, on="journal_id", how="left")
    names = dict(corpus.topic_hierarchy.select("topic_id", pl.coalesce("name", "topic_id").alias("name")).iter_rows())
    return Overview(
        settings=settings,
        coverage=dict(frames[tables.RESEARCH_COVERAGE].iter_rows()),
        sources=frames[base.RESEARCH_SOURCES].to_dicts(),
        countries={row["country"]: row for row in countries.to_dicts()},
        topics={topic: names[topic] for topic in topics},
        specialisms=specialisms.to_dicts(),
        diversity=diversity.to_dicts(),
        links=links.to_dicts(),
        papers={row["work_id"]: row for row in papers.to_dicts()},
    )


def _leading(rows: pl.DataFrame, key: str, by: str, most: int) -> list[str]:
    totals = rows.group_by(key).agg(pl.col(by).cast(pl.Float64).sum().round(6))
    return totals.sort(-pl.col(by), key)[key].head(most).to_list()
