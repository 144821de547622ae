"""The `collect` command."""

import click

from tldr_assets.cli.options import home_option, open_project


@click.command()
@home_option
def collect() -> None:
    """Land what the sources have now, and build nothing.

    Feeds keep only their latest items, so run this often, from cron, if `dev` isn't running.
    """
    from tldr_assets.cli.gathering import collect_and_tell

    if not collect_and_tell(open_project()):
        click.echo("Nothing new.")
