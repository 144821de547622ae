"""Research indicators, Orion's front-end tables, and the release that holds them."""

from dataclasses import replace

import polars as pl

from tldr_assets.tables import works
from tldr_assets.tables.graph import GRAPH_EDGES, GRAPH_NODES
from tldr_assets.tables.release import Release
from tldr_assets.tables.table import TEXTS, Column
from tldr_assets.tables.works import COUNTRY, INSTITUTION_ID, NAME, TOPIC_ID, YEAR, released

# As a `topic_id`: every topic together.
ALL_TOPICS = "all"

_CELL = (YEAR, TOPIC_ID, COUNTRY)
_PAPERS = Column("papers", pl.Int64, "How many papers, each counted whole.")
_COUNTING = Column("counting", pl.String, "The counting method: full or fractional.")
_RCA = (
    _PAPERS,
    Column("rca_citations", pl.Float64, "The topic's share of its citations, over that share for all; capped."),
    Column("rca_papers", pl.Float64, "The topic's share of its papers, over that share for all."),
    _COUNTING,
)

TOPIC_FREQUENCY = released(
    "topic_frequency",
    "topic, at any level",
    (TOPIC_ID,),
    NAME,
    Column("level", pl.String, "domain, field, subfield or topic."),
    Column("papers", pl.Int64, "Papers of any year on it or on a topic below it."),
    Column("measured", pl.Boolean, "Whether it passes the topic filter."),
)
FILTERED_TOPICS = released(
    "filtered_topics",
    "measured topic and year",
    (TOPIC_ID, YEAR),
    NAME,
    _PAPERS,
    Column("citations", pl.Int64, "Their citations."),
    Column("descendants", TEXTS, "The lowest-level topics below it."),
)
COUNTRY_RCA = released("country_rca", "year, measured topic and country", _CELL, *_RCA)
COUNTRY_SPECIALISMS = released(
    "country_specialisms", "measured topic and country, over all the years together", (TOPIC_ID, COUNTRY), *_RCA
)
INSTITUTION_RCA = released(
    "institution_rca", "year, measured topic and institution", (YEAR, TOPIC_ID, INSTITUTION_ID), *_RCA
)
RESEARCH_DIVERSITY = released(
    "research_diversity",
    "year, measured topic or `all`, and country",
    _CELL,
    Column("tags", pl.Int64, "How many times its papers were tagged with a topic below this one."),
    Column("topics", pl.Int64, "How many different topics those were."),
    Column("shannon", pl.Float64, "The entropy of the topics' shares, in bits."),
    Column("simpson", pl.Float64, "The Gini-Simpson index: 1 less the sum of the squared shares."),
    Column("evenness", pl.Float64, "Simpson's evenness: 1 over that sum, over `topics`."),
    _COUNTING,
)
GENDER_DIVERSITY = released(
    "gender_diversity",
    "year, measured topic and country; empty unless enabled",
    _CELL,
    Column("papers", pl.Int64, "Papers with a classified author in that country."),
    Column("female_share", pl.Float64, "The mean over them of women's estimated share of those authors."),
    Column("coverage", pl.Float64, "The share of the country's authorships whose name was classified."),
    _COUNTING,
)
COUNTRY_COLLABORATIONS = released(
    "country_collaborations",
    "year and pair of countries",
    (YEAR, Column("country_a", pl.String, "The first ISO alpha-2 code."), Column("country_b", pl.String, "The later.")),
    Column("papers", pl.Int64, "Papers with authors in both."),
    Column("weight", pl.Float64, "The same by the counting method; fractionally, a paper's pairs add up to 1."),
    _COUNTING,
)
COUNTRY_SIMILARITY = released(
    "country_similarity",
    "year, measured topic, country and one of its nearest",
    (*_CELL, Column("rank", pl.Int32, "1 for the nearest.")),
    Column("similar_country", pl.String, "The other country."),
    Column("similarity", pl.Float64, "The cosine of their mean abstract vectors; higher is closer."),
    Column("model", pl.String, "What made the vectors."),
    _COUNTING,
)
RESEARCH_COVERAGE = released(
    "research_coverage",
    "thing that works may lack",
    (Column("measure", pl.String, "Such as `without_doi`; `works` is the total."),),
    Column("works", pl.Int64, "How many works."),
)
RESEARCH_SETTINGS = released(
    "research_settings",
    "setting that the indicators were measured with",
    (Column("setting", pl.String, "Its name under `research`."),),
    Column("value", pl.String, "Its value, as JSON."),
)

_FIELD = Column("field_of_study_id", pl.String, "The measured topic.")
_METRICS = (
    Column("name", pl.String, "The topic's name."),
    Column("shannon_diversity", pl.Float64, "From `research_diversity`; null below its threshold."),
    Column("rca_sum", pl.Float64, "From `country_rca`, by `rca_by`; null below its thresholds."),
    Column("female_share", pl.Float64, "From `gender_diversity`; null below its thresholds."),
    _COUNTING,
)
_LISTED = (Column("count", pl.Int64, "How many papers."), Column("paper_ids", TEXTS, "Their `work_id`s."))

VIZ_METRICS_BY_COUNTRY = released(
    "viz_metrics_by_country", "year, country and topic with any metric", (YEAR, COUNTRY, _FIELD), *_METRICS
)
VIZ_METRICS_AND_OUTPUTS = released(
    "viz_metrics_and_outputs",
    "year, country and topic with any paper",
    (YEAR, COUNTRY, _FIELD),
    *_METRICS,
    Column("paper_count", pl.Float64, "Its papers, by the counting method."),
    Column("total_citations", pl.Float64, "Their citations, by the counting method."),
)
VIZ_PAPER_COUNTRY = released("viz_paper_country", "country", (COUNTRY,), *_LISTED)
VIZ_PAPER_TOPICS = released("viz_paper_topics", "measured topic", (_FIELD,), NAME, *_LISTED)
VIZ_PAPER_YEAR = released("viz_paper_year", "year", (YEAR,), *_LISTED)
VIZ_TOPICS_AGG = released(
    "viz_topics_agg",
    "work with topics",
    (Column("id", pl.String, "The `work_id`."),),
    Column("field_of_study", TEXTS, "Its topics' names."),
)

CORPUS_TABLES = (
    works.WORKS,
    works.AUTHORS,
    works.AUTHORSHIPS,
    works.AFFILIATIONS,
    works.INSTITUTIONS,
    works.JOURNALS,
    works.TOPIC_HIERARCHY,
    works.WORK_TOPICS,
    works.WORK_COUNTRIES,
    works.WORK_INSTITUTIONS,
)
FRONT_END_TABLES = (
    VIZ_METRICS_BY_COUNTRY,
    VIZ_METRICS_AND_OUTPUTS,
    VIZ_PAPER_COUNTRY,
    VIZ_PAPER_TOPICS,
    VIZ_PAPER_YEAR,
    VIZ_TOPICS_AGG,
)
_TABLES = (
    *CORPUS_TABLES,
    works.COUNTRIES,
    works.COUNTRY_INDICATORS,
    works.RESEARCH_SOURCES,
    RESEARCH_COVERAGE,
    RESEARCH_SETTINGS,
    TOPIC_FREQUENCY,
    FILTERED_TOPICS,
    COUNTRY_RCA,
    COUNTRY_SPECIALISMS,
    INSTITUTION_RCA,
    RESEARCH_DIVERSITY,
    GENDER_DIVERSITY,
    COUNTRY_COLLABORATIONS,
    COUNTRY_SIMILARITY,
    *FRONT_END_TABLES,
)
# A small corpus may pass no threshold, and is still worth its other tables.
RESEARCH = Release("research", _TABLES, may_be_empty=tuple(table for table in _TABLES if table is not works.WORKS))

COLLABORATION_NODES = replace(GRAPH_NODES, name="collaboration_nodes", grain="collaborating country", daily=False)
COLLABORATION_EDGES = replace(GRAPH_EDGES, name="collaboration_edges", grain="pair of countries", daily=False)
