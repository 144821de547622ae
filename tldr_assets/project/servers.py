"""The servers that `warehouse` and `graph` choose. A client is loaded only when its server is chosen."""

import os

from tldr_assets.settings.project import Settings
from tldr_assets.stores.tables import ServerStore
from tldr_assets.tables.table import Role

SERVER_ROLES: tuple[Role, ...] = ("warehouse", "graph")


def open_server(role: Role, settings: Settings) -> ServerStore | None:
    if role == "warehouse" and settings.warehouse:
        from tldr_assets.stores.postgres.database import Database
        from tldr_assets.stores.postgres.store import PostgresStore

        return PostgresStore(Database(settings.warehouse.get_secret_value()))
    if role == "graph" and settings.graph:
        from tldr_assets.stores.neo4j import open_graph_store

        return open_graph_store(settings.graph.get_secret_value(), os.environ)
    return None
