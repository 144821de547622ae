"""The servers that other programs read from: the search index and the releases' database."""

from tldr_assets.project.folder import Project
from tldr_assets.project.health.check import Check
from tldr_assets.project.opensearch import open_index
from tldr_assets.project.releases import open_store


def _search_server(project: Project) -> str | None:
    if not project.settings.search.url:
        return None
    index = open_index(project)
    return f"{index}, which `reindex` will create" if index.notes() is None else str(index)


def _release_database(project: Project) -> str | None:
    if not project.settings.releases.url:
        return None
    store = open_store(project)
    store.manifest("doctor")  # any name will do to try the login
    return str(store)


search_server = Check("search index", _search_server)
release_database = Check("releases", _release_database)
