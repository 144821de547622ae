"""A project's releases: at `releases.url`, else in its warehouse, else in its lake."""

from collections.abc import Mapping
from datetime import date
from functools import partial

import polars as pl

from tldr_assets.errors import TableError
from tldr_assets.project.folder import Project
from tldr_assets.stores.releases.parquet import ParquetReleases
from tldr_assets.stores.releases.publishing import Releases
from tldr_assets.stores.releases.store import ReleaseStore, Version
from tldr_assets.tables import release_of
from tldr_assets.tables.release import Release
from tldr_assets.tables.table import Table


def open_releases(project: Project) -> Releases:
    """For reading. It keeps its connections, so a server should hold on to one."""
    return Releases(open_store(project))


def own_releases(project: Project) -> Releases:
    """For changing: a warehouse that belongs to another project is refused."""
    if project.settings.warehouse and not project.settings.releases.url:
        project.claim_stores()
    return open_releases(project)


def publish(
    project: Project, release: Release, day: date, frames: Mapping[Table, pl.DataFrame], *, even_if_older: bool = False
) -> Version:
    return own_releases(project).publish(release, day, frames, even_if_older=even_if_older)


def read_live(project: Project, table: Table) -> pl.DataFrame:
    if not (release := release_of(table)):
        raise TableError(f"{table.name} is not part of a release")
    releases = open_releases(project)
    return releases.with_live(release, partial(releases.read, table=table))


def open_store(project: Project) -> ReleaseStore:
    if not (secret := project.settings.releases.url or project.settings.warehouse):
        return ParquetReleases(project.lake, project.lock)
    url = secret.get_secret_value()
    if url.startswith(("mysql://", "mariadb://")):
        from tldr_assets.stores.releases.mysql import MysqlReleases

        return MysqlReleases(url)
    from tldr_assets.stores.releases.postgres import PostgresReleases

    return PostgresReleases(url)
