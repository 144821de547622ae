"""The tables that Orion's front end reads, under its names, and the documents of its search export."""

from collections.abc import Iterator

import polars as pl

from tldr_assets.briefing.graph.rows import Graph, Kind, uid_of
from tldr_assets.landscape.research.corpus import CELL, Corpus

_DOCUMENTS_AT_ONCE = 50_000


def front_end_tables(
    corpus: Corpus, rca: pl.DataFrame, diversity: pl.DataFrame, gender: pl.DataFrame
) -> list[pl.DataFrame]:
    """In the order of `FRONT_END_TABLES`. A missing metric is null, and costs no row."""
    names = corpus.topic_hierarchy.select("topic_id", "name")
    ours = {"topic_id": "field_of_study_id"}
    weight = pl.col("weight")
    outputs = corpus.cells.group_by(CELL).agg(paper_count=weight.sum(), total_citations=weight.dot("citations"))
    outputs = (
        corpus.labelled(outputs)
        .join(names, on="topic_id")
        .join(rca.select(*CELL, rca_sum=f"rca_{corpus.settings.rca_by}"), on=CELL, how="left")
        .join(diversity.select(*CELL, shannon_diversity="shannon"), on=CELL, how="left")
        .join(gender.select(*CELL, "female_share"), on=CELL, how="left")
        .rename(ours)
    )

    def listed(rows: pl.DataFrame, by: str) -> pl.DataFrame:
        ids = (
            rows.select("work", by)
            .sort("work")
            .join(corpus.papers["work", "work_id"], on="work", maintain_order="left")
        )
        return corpus.labelled(ids.group_by(by).agg(count=pl.len(), paper_ids="work_id"))

    tags = corpus.work_topics.join(names, on="topic_id")
    return [
        outputs.filter(pl.any_horizontal(pl.col("rca_sum", "shannon_diversity", "female_share").is_not_null())),
        outputs,
        listed(corpus.countries, "country"),
        listed(corpus.topics, "topic_id").join(names, on="topic_id").rename(ours),
        listed(corpus.papers, "year"),
        tags.group_by(id="work_id").agg(field_of_study=pl.col("name").sort()),
    ]


def search_documents(
    works: pl.DataFrame,
    work_topics: pl.DataFrame,
    topic_hierarchy: pl.DataFrame,
    authorships: pl.DataFrame,
    affiliations: pl.DataFrame,
    institutions: pl.DataFrame,
) -> Iterator[pl.DataFrame]:
    topics = work_topics.join(topic_hierarchy, on="topic_id").sort("topic_id")
    places = affiliations.join(institutions, on="institution_id").sort("position", "institution_id")
    details = (
        topics.group_by("work_id").agg(field_id="topic_id", field_name="name"),
        authorships.sort("position").group_by("work_id").agg(author_name="name"),
        places.group_by("work_id").agg(author_affiliation=pl.col("name").unique(maintain_order=True)),
    )
    documents = works.select(
        "work_id", "doi", "title", "abstract", "citations", "year", publication_date="published_on"
    )
    for detail in details:
        documents = documents.join(detail, on="work_id", how="left")
    return documents.with_columns(_id="work_id").iter_slices(_DOCUMENTS_AT_ONCE)


def collaboration_graph(country_collaborations: pl.DataFrame, countries: pl.DataFrame) -> Graph:
    """One relationship for each pair, with its papers in all and by year."""
    pairs = (
        country_collaborations.sort("year")
        .group_by("country_a", "country_b", "counting")
        .agg(pl.sum("papers", "weight"), by_year=pl.struct("year", "papers", "weight"))
    )
    involved = countries.filter(pl.col("country").is_in([*pairs["country_a"], *pairs["country_b"]]))
    node, first, second = (Kind("Country", uid_of("country", code)) for code in ("country", "country_a", "country_b"))
    graph = Graph()
    graph.add_nodes(involved, node, code="country", name="name", continent="continent")
    properties = {name: name for name in ("papers", "weight", "counting", "by_year")}
    graph.add_edges(pairs, first, "COLLABORATES_WITH", second, **properties)
    return graph
