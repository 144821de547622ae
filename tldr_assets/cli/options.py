"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tldr_assets.project.folder import Project


def _remember_home(context: click.Context, _: click.Parameter, home: Path | None) -> None:
    if home:
        context.meta["home"] = home


# Accepted both before and after the command's name.
home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_remember_home,
    expose_value=False,
    help="The project's folder.  [default: TLDR_ASSETS_HOME, else the current folder]",
)
from_option = click.option("--from", "start", metavar="DAY", help="The first day, as YYYY-MM-DD.")
to_option = click.option("--to", "end", metavar="DAY", help="The last day, as YYYY-MM-DD.")
reader_option = click.option("--reader", metavar="NAME", help="Whose report.  [default: the only reader]")
day_option = click.option("--day", metavar="DAY", help="The article's day.  [default: the latest that has it]")


def given_home() -> Path | None:
    return click.get_current_context().meta.get("home")


def open_project() -> "Project":
    from tldr_assets.project.folder import Project

    return Project(given_home())
