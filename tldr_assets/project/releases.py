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
from tldr_assets.stores.releases.whereabouts import LAKE, Whereabouts, left_in
from tldr_assets.tables import release_named, release_of
from tldr_assets.tables.release import Release
from tldr_assets.tables.table import Table


def open_releases(project: Project) -> Releases:
    """For reading. It keeps its connections, so a server should hold on to one."""
    store = open_store(project)
    return Releases(store, _whereabouts(project, store))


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


def left_behind(project: Project) -> list[str]:
    """A sentence for each release that is in a store which the settings no longer choose."""
    return [left_in(*each) for each in _whereabouts(project, open_store(project)).elsewhere().items()]


def bring_releases(project: Project) -> list[str]:
    """Copy those that were left in the lake, and give their names. A former server's login is not kept."""
    store, lake = open_store(project), ParquetReleases(project.lake, project.lock)
    whereabouts = _whereabouts(project, store)
    names = [name for name, place in whereabouts.elsewhere().items() if place == LAKE]
    for name in names:
        Releases(store).copy_from(Releases(lake), release_named(name))
        whereabouts.note(name)  # last, so that a copy that is cut short is made again
    return names


def abandon_releases(project: Project) -> None:
    """Go on without those that were left on another server."""
    whereabouts = _whereabouts(project, open_store(project))
    for name, place in whereabouts.elsewhere().items():
        if place != LAKE:
            whereabouts.note(name)


def _whereabouts(project: Project, store: ReleaseStore) -> Whereabouts:
    return Whereabouts(project.lake, LAKE if isinstance(store, ParquetReleases) else str(store))


def open_store(project: Project) -> ReleaseStore:
    if not (secret := project.settings.releases.url or project.settings.warehouse):
        return ParquetReleases(project.lake, project.lock)
    url = secret.get_secret_value()
    if url.startswith(("mysql://", "mariadb://")):
        from tldr_assets.stores.releases.mysql import MysqlReleases

        return MysqlReleases(url)
    from tldr_assets.stores.releases.postgres import PostgresReleases

    return PostgresReleases(url)
