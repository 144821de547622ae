"""The `run` command."""

import click

from tldr_assets.cli.options import from_option, home_option, open_project, to_option


@click.command()
@from_option
@to_option
@click.option("--refit-map", is_flag=True, help="Fit the map again and re-place every stored day.")
@home_option
def run(start: str | None, end: str | None, refit_map: bool) -> None:
    """Collect, then build what is new or stale.

    With dates, rebuild those days, with the requests as they now stand.
    """
    from tldr_assets.cli.morning import collect_and_build

    collect_and_build(open_project(), start, end, refit_map=refit_map)
