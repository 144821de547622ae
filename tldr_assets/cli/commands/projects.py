"""Commands that make a project or open it in Dagster."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tldr_assets.cli.options import given_home, home_option, open_project
from tldr_assets.cli.terminal import progress_bar, short_path

if TYPE_CHECKING:
    from tldr_assets.project.folder import Project

_DEMO_FOLDER = Path("tldr-demo")


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), required=False)
@home_option
def init(folder: Path | None) -> None:
    """Make an empty project. Files that exist are left as they are."""
    from tldr_assets.project.create import create_project
    from tldr_assets.project.home import find_home

    home = find_home(folder or given_home())
    create_project(home)
    click.echo(f"{home} is ready. Write your requests in readers.yaml, put articles in data/inbox, then `run`.")


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), required=False)
@home_option
def demo(folder: Path | None) -> None:
    """Make a project from a fictional week of news, in ./tldr-demo, and build it."""
    from tldr_assets.cli.morning import collect_and_build
    from tldr_assets.project.create import create_demo
    from tldr_assets.project.folder import Project

    home = folder or given_home() or _DEMO_FOLDER
    create_demo(home)
    collect_and_build(project := Project(home))
    _build_sample_releases(project)
    click.echo(f"Every day's reports are in {short_path(project.lake.location('reports'))}")
    click.echo(f"To read them, with the map, the research landscape and the gaps: tldr-assets serve --home {home}")
    click.echo(f"To see the asset graph and these runs: tldr-assets dev --home {home}")


def _build_sample_releases(project: "Project") -> None:
    from tldr_assets.pipeline.gaps import build_example
    from tldr_assets.pipeline.research import RESEARCH_ASSETS
    from tldr_assets.project.research import land_demo_works

    with progress_bar("Building the research and Wikipedia samples"):
        land_demo_works(project)
        RESEARCH_ASSETS.execute(project)
        build_example(project)


@click.command()
@click.confirmation_option(prompt="What another project wrote in these stores will be replaced. Go on?")
@home_option
def adopt() -> None:
    """Make the chosen stores this project's, though another project or copy has used them.

    The lake is taken as it is: nothing is brought over from the one before.
    """
    from tldr_assets.project.adopting import adopt_stores

    adopt_stores(open_project())
    click.echo("The stores are this project's now. `run` brings them up to date.")


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True, help="The UI's port.")
@home_option
def dev(port: int) -> None:
    """Start Dagster's UI and daemon on this project, on 127.0.0.1."""
    from tldr_assets.cli.dagster_dev import serve_dagster

    raise SystemExit(serve_dagster(open_project(), port))
