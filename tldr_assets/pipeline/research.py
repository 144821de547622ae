"""The assets of the `research` release. Each imports its logic when it runs, so that a daily run doesn't pay for it."""

from functools import partial
from typing import TYPE_CHECKING, Any

import dagster as dg
import polars as pl

from tldr_assets.pipeline.release_assets import ReleaseAssets, ReleaseStep, stage
from tldr_assets.tables import research as tables
from tldr_assets.tables import works as base

if TYPE_CHECKING:
    from tldr_assets.landscape.research.corpus import Corpus

Frame = pl.DataFrame

_CORPUS = (base.WORKS, base.WORK_TOPICS, base.WORK_COUNTRIES, base.TOPIC_HIERARCHY, tables.TOPIC_FREQUENCY)


def _corpus(step: ReleaseStep, frames: dict[str, Frame]) -> "Corpus":
    from tldr_assets.landscape.research.corpus import Corpus

    return Corpus(step.project.settings.research, **frames)


@stage(base.RESEARCH_SOURCES)
def _sources(step: ReleaseStep) -> Frame:
    """Collects what the settings ask of OpenAlex and the World Bank. It fails while a query is half collected."""
    from tldr_assets.project.research.intake import collect_sources

    return collect_sources(step.project)


@stage(*tables.CORPUS_TABLES, needs=[base.RESEARCH_SOURCES])
def _works(step: ReleaseStep, research_sources: Frame) -> list[Frame]:
    """From the newest landed version of each work."""
    from tldr_assets.landscape.research.entities import flatten_works
    from tldr_assets.project.research.intake import read_landed

    landed = (read_landed(step.project, "works"), read_landed(step.project, "institutions"))
    frames = flatten_works(*landed, step.project.settings.research)
    return [frames[table] for table in tables.CORPUS_TABLES]


@stage(base.COUNTRIES, base.COUNTRY_INDICATORS, needs=[base.WORK_COUNTRIES])
def _countries(step: ReleaseStep, work_countries: Frame) -> tuple[Frame, Frame]:
    """Under one name for each ISO code, with what the World Bank says of it."""
    from tldr_assets.landscape.research.countries import describe_countries
    from tldr_assets.project.research.intake import read_landed

    landed = (read_landed(step.project, "countries"), read_landed(step.project, "indicators"))
    return describe_countries(work_countries["country"], *landed, step.project.settings.research.country_names)


@stage(tables.TOPIC_FREQUENCY, needs=[base.WORK_TOPICS, base.TOPIC_HIERARCHY])
def _frequency(step: ReleaseStep, **frames: Frame) -> Frame:
    """Its papers, and whether that is enough for it to be measured."""
    from tldr_assets.landscape.research.topics import count_topics

    return count_topics(**frames, settings=step.project.settings.research)


@stage(tables.FILTERED_TOPICS, tables.RESEARCH_COVERAGE, tables.RESEARCH_SETTINGS, needs=_CORPUS)
def _summaries(step: ReleaseStep, **frames: Frame) -> list[Frame]:
    """What is measured, how, and what is missing."""
    from tldr_assets.landscape.research.corpus import count_gaps, list_settings, summarise_topics

    corpus = _corpus(step, frames)
    return [summarise_topics(corpus), count_gaps(corpus), list_settings(corpus.settings)]


@stage(tables.COUNTRY_RCA, tables.COUNTRY_SPECIALISMS, tables.INSTITUTION_RCA, needs=[*_CORPUS, base.WORK_INSTITUTIONS])
def _advantage(step: ReleaseStep, work_institutions: Frame, **frames: Frame) -> list[Frame]:
    """Revealed comparative advantage: above 1, the topic is a larger part of its research than of everyone's."""
    from tldr_assets.landscape.research.indicators import country_advantage, institution_advantage

    corpus = _corpus(step, frames)
    by_country = [country_advantage(corpus), country_advantage(corpus, by_year=False)]
    return [*by_country, institution_advantage(corpus, work_institutions)]


@stage(tables.RESEARCH_DIVERSITY, needs=_CORPUS)
def _diversity(step: ReleaseStep, **frames: Frame) -> Frame:
    """How widely its papers spread over the topics below."""
    from tldr_assets.landscape.research.indicators import measure_diversity

    return measure_diversity(_corpus(step, frames))


@stage(tables.COUNTRY_COLLABORATIONS, needs=_CORPUS)
def _collaborations(step: ReleaseStep, **frames: Frame) -> Frame:
    """The papers that they wrote together."""
    from tldr_assets.landscape.research.indicators import count_collaborations

    return count_collaborations(_corpus(step, frames))


@stage(tables.COUNTRY_SIMILARITY, needs=_CORPUS)
def _similarity(step: ReleaseStep, **frames: Frame) -> Frame:
    """By the project's embedding model, which encodes each abstract once across releases."""
    from tldr_assets.landscape.research.similarity import compare_countries
    from tldr_assets.project.research.lookups import work_vectors

    return compare_countries(_corpus(step, frames), partial(work_vectors, step.project, frames["works"]))


@stage(tables.GENDER_DIVERSITY, needs=[*_CORPUS, base.AUTHORSHIPS])
def _gender(step: ReleaseStep, authorships: Frame, **frames: Frame) -> Frame:
    """Estimated from given names, and only ever stored in aggregate."""
    from tldr_assets.landscape.research.gender import measure_gender
    from tldr_assets.project.research.lookups import given_names

    if not step.project.settings.research.gender.enabled:
        return tables.GENDER_DIVERSITY.empty()
    return measure_gender(_corpus(step, frames), authorships, given_names(step.project))


@stage(
    *tables.FRONT_END_TABLES, needs=[*_CORPUS, tables.COUNTRY_RCA, tables.RESEARCH_DIVERSITY, tables.GENDER_DIVERSITY]
)
def _front_end(
    step: ReleaseStep, country_rca: Frame, research_diversity: Frame, gender_diversity: Frame, **frames: Frame
) -> list[Frame]:
    """As Orion's front end reads it."""
    from tldr_assets.landscape.research.front_end import front_end_tables

    return front_end_tables(_corpus(step, frames), country_rca, research_diversity, gender_diversity)


def landscape_page(step: ReleaseStep) -> dict[str, Any]:
    """The live release as a page that stands alone."""
    from tldr_assets.project.research.page import store_page

    return {"page": dg.MetadataValue.path(store_page(step.project))}


def collaboration_graph(step: ReleaseStep) -> dict[str, Any]:
    """The live release's countries in the graph store, related by COLLABORATES_WITH."""
    from tldr_assets.project.research.exports import export_graph

    return {"relationships": export_graph(step.project)}


def works_index(step: ReleaseStep) -> dict[str, Any]:
    """The live release's works in OpenSearch or Elasticsearch, if `search.url` is set."""
    from tldr_assets.project.research.exports import export_search

    return {"written": export_search(step.project)}


_STAGES = (_sources, _works, _countries, _frequency, _summaries, _advantage, _diversity, _collaborations, _similarity)
RESEARCH_ASSETS = ReleaseAssets(
    tables.RESEARCH, (*_STAGES, _gender, _front_end), (landscape_page, collaboration_graph, works_index)
)
