"""The `doctor` command."""

import click

from tldr_assets.cli.options import home_option, open_project
from tldr_assets.cli.terminal import printable


@click.command()
@home_option
def doctor() -> None:
    """Check the settings, readers, reference, models and each configured connection.

    Exits with 1 if any of them can't be used.
    """
    from tldr_assets.project.health import examine

    all_well = True
    for name, well, words in examine(open_project()):
        mark = click.style("ok    ", fg="green") if well else click.style("FAILED", fg="red")
        click.echo(f"{mark}  {name:<12}  " + f"\n{'':22}".join(map(printable, words.splitlines())))
        all_well &= well
    if not all_well:
        raise SystemExit(1)
