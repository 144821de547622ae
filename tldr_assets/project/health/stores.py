"""The stores. As on any first use, a missing bucket or database is created, and a changed lake is moved."""

import uuid
from functools import partial

from tldr_assets.project.create import prepare_instance
from tldr_assets.project.folder import Project
from tldr_assets.project.health.check import Check
from tldr_assets.stores.s3_files import S3Files
from tldr_assets.tables.table import Role


def _lake(project: Project) -> str:
    lake, probe = project.lake, f"locks/doctor-{uuid.uuid4().hex}"
    lake.write(probe, b"")
    try:
        unguarded = isinstance(lake, S3Files) and lake.write_if(probe, b"", None)
    finally:
        lake.delete(probe)
    limit = "\nThe server has no conditional writes, so build from one machine only." if unguarded else ""
    return f"{lake.location('')}; days with input: {len(project.landing.days()):,}{limit}"


def _server(role: Role, project: Project) -> str | None:
    return str(project.store(role)) if getattr(project.settings, role) else None


def _dagster(project: Project) -> str | None:
    if not project.settings.stores.dagster:
        return None
    return f"on Postgres; DAGSTER_HOME is {prepare_instance(project.home)}"


lake = Check("lake", _lake)
warehouse = Check("warehouse", partial(_server, "warehouse"))
graph = Check("graph", partial(_server, "graph"))
dagster = Check("run storage", _dagster)
