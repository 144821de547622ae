"""Taking over stores that another project, or another copy of this one, has used."""

from tldr_assets.project.fingerprints import EMPTY
from tldr_assets.project.folder import Project
from tldr_assets.project.lakes import adopt_lake
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.releases import abandon_releases
from tldr_assets.project.servers import SERVER_ROLES, open_server
from tldr_assets.stores.claims import Claims


def adopt_stores(project: Project) -> None:
    adopt_lake(project.data, project.settings)
    for role in SERVER_ROLES:
        if server := open_server(role, project.settings):
            with project.lock("claim"):
                Claims(project.lake).renew(server, by_force=True)
    with project.lock("build"):
        abandon_releases(project)
        # The other's days may lie outside our calendar, where no run could replace them.
        landed = project.landing.days()
        for table in (recipe.table for recipe in RECIPES.values()):
            if table.daily and table.role in SERVER_ROLES:
                store = project.store(table.role)
                days = [day for day, mark in store.fingerprints(table).items() if mark != EMPTY and day not in landed]
                store.write(table, dict.fromkeys(days, table.empty()), dict.fromkeys(days, EMPTY))
