"""The live release in other stores: its collaborations in the graph, and its works in a search index."""

from collections.abc import Sequence

import polars as pl

from tldr_assets.landscape.research.front_end import collaboration_graph, search_documents
from tldr_assets.project.folder import Project
from tldr_assets.project.opensearch import DATE, KEYWORD, PROSE, open_index
from tldr_assets.project.releases import open_releases
from tldr_assets.stores.releases.store import Version
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables import works
from tldr_assets.tables.research import COLLABORATION_EDGES, COLLABORATION_NODES, COUNTRY_COLLABORATIONS, RESEARCH
from tldr_assets.tables.table import Table

_NAME = {"type": "text", "fields": {"keyword": KEYWORD}}
_DOCUMENT = {
    **dict.fromkeys(("work_id", "doi", "field_id"), KEYWORD),
    **dict.fromkeys(("title", "abstract"), PROSE),
    **dict.fromkeys(("field_name", "author_name", "author_affiliation"), _NAME),
    **{name: {"type": "long"} for name in ("citations", "year")},
    "publication_date": DATE,
}


def export_graph(project: Project) -> int:
    """Replace the countries and their relationships in the graph store, and count the relationships."""
    version, frames = _read_live(project, [COUNTRY_COLLABORATIONS, works.COUNTRIES])
    graph = collaboration_graph(**frames)
    edges = graph.edges()
    project.claim_stores()
    for table, rows in ((COLLABORATION_NODES, graph.nodes()), (COLLABORATION_EDGES, edges)):
        project.store(table.role).write(table, {UNDATED: table.conform(rows)}, {UNDATED: version.stamp})
    return edges.height


def export_search(project: Project) -> int:
    """Write the works to the index `INDEX-works`, if there is a search server, and count them."""
    if not project.settings.search.url:
        return 0
    tables = [works.WORK_TOPICS, works.TOPIC_HIERARCHY, works.AUTHORSHIPS, works.AFFILIATIONS, works.INSTITUTIONS]
    documents, index = search_documents(**_read_live(project, [works.WORKS, *tables])[1]), open_index(project, "-works")
    if project.settings.research.search_export == "add" and index.notes() is not None:
        return index.update(documents)
    return index.rebuild(_DOCUMENT, documents)


def _read_live(project: Project, tables: Sequence[Table]) -> tuple[Version, dict[str, pl.DataFrame]]:
    releases = open_releases(project)
    return releases.with_live(RESEARCH, lambda live: (live, {each.name: releases.read(live, each) for each in tables}))
