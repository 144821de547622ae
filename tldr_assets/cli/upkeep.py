"""Putting right what an earlier run, or a change of store, left behind."""

import click

from tldr_assets.cli.terminal import warn
from tldr_assets.errors import TldrError
from tldr_assets.project.folder import Project
from tldr_assets.project.releases import bring_releases, left_behind
from tldr_assets.stores.locks import was_cut_short
from tldr_assets.stores.releases.whereabouts import any_published


def tidy_up(project: Project) -> None:
    """The caller holds the `build` lock. On an ordinary day there is nothing to do, and Dagster is not imported."""
    if was_cut_short(project.data, "build-runs"):
        from tldr_assets.pipeline.instance import launching

        with launching(project, "build"):  # it marks the killed runs as failed
            pass
    if any_published(project.lake):
        _follow_releases(project)


def _follow_releases(project: Project) -> None:
    try:
        for name in bring_releases(project):
            click.echo(f"Copied the release {name} from the lake to its new store.")
        faults = left_behind(project)
    except TldrError as error:
        faults = [str(error)]
    if faults:
        warn("Some releases are not in the chosen store (`tldr-assets adopt` gives up those on a server):", faults)
