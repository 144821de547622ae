"""Commands for dated releases."""

from typing import TYPE_CHECKING

import click

from tldr_assets.cli.options import home_option, open_project
from tldr_assets.cli.terminal import count

if TYPE_CHECKING:
    from tldr_assets.tables.release import Release


@click.group()
@home_option
def releases() -> None:
    """List, roll back and prune published versions."""


@releases.command("list")
@click.argument("name", required=False)
@home_option
def list_versions(name: str | None) -> None:
    """Show each release's versions, newest first."""
    from tldr_assets.project.releases import left_behind, open_releases

    project = open_project()
    manifests = [m for m in map(open_releases(project).manifest, _named(name)) if m.versions]
    for manifest in manifests:
        click.secho(manifest.release, bold=True)
        for version in reversed(manifest.versions):
            state = "live" if version == manifest.live else ""
            size = f"{count(sum(version.rows.values()), 'row')} in {count(len(version.rows), 'table')}"
            when = version.published_at.astimezone(project.zone)
            click.echo(f"  {version.day}  {state:4}  {size}, published {when:%Y-%m-%d %H:%M}")
    elsewhere = left_behind(project)
    if elsewhere or not manifests:
        click.echo("\n".join(elsewhere) or "Nothing has been published yet.")


@releases.command()
@click.argument("name")
@click.option("--to", "day", metavar="DAY", help="Any stored version, a later one too.  [default: the one before]")
@home_option
def rollback(name: str, day: str | None) -> None:
    """Make another version of a release the live one."""
    from tldr_assets.project.reading import day_range
    from tldr_assets.project.releases import own_releases
    from tldr_assets.tables import release_named

    version = own_releases(open_project()).roll_back(release_named(name), day_range(day, day)[0] if day else None)
    click.echo(f"The {version.day} version of {version.release} is live.")


@releases.command()
@click.argument("name", required=False)
@click.option("--keep", type=click.IntRange(0), help="How many of the newest to keep.  [default: releases.keep]")
@home_option
def prune(name: str | None, keep: int | None) -> None:
    """Remove old versions, but never the live one."""
    from tldr_assets.project.releases import own_releases

    project = open_project()
    store, keep = own_releases(project), project.settings.releases.keep if keep is None else keep
    removed = [version for release in _named(name) for version in store.prune(release, keep)]
    for version in removed:
        click.echo(f"Removed the {version.day} version of {version.release}.")
    if not removed:
        click.echo("Nothing to remove.")


def _named(name: str | None) -> list["Release"]:
    from tldr_assets.tables import every_release, release_named

    return [release_named(name)] if name else list(every_release().values())
