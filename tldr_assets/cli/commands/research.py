"""The command that builds the research landscape."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tldr_assets.cli.options import home_option, open_project
from tldr_assets.cli.terminal import count, printable, short_path, warn

if TYPE_CHECKING:
    from tldr_assets.project.folder import Project
    from tldr_assets.project.research.intake import Landed

_FILES: dict[str, Any] = {"metavar": "FILE", "multiple": True, "type": click.Path(exists=True, path_type=Path)}


@click.command()
@click.option("--works", **_FILES, help="Land OpenAlex works first: JSON, JSON Lines, Parquet or a snapshot's folder.")
@click.option("--institutions", **_FILES, help="Likewise OpenAlex institutions, for their cities and coordinates.")
@click.option("--world-bank", **_FILES, help="Likewise saved replies of the World Bank's API.")
@click.option("--withdraw", metavar="NAME", multiple=True, help="Remove a landed file or folder first.")
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="The release's date.  [default: today]")
@home_option
def research(
    works: tuple[Path, ...],
    institutions: tuple[Path, ...],
    world_bank: tuple[Path, ...],
    withdraw: tuple[str, ...],
    day: datetime | None,
) -> None:
    """Build and release the research indicators and their page. Options that name files may be repeated."""
    from tldr_assets.errors import InputError
    from tldr_assets.project.research import intake

    project = open_project()
    for name in withdraw:
        click.echo(f"Withdrew {count(intake.withdraw(project, name), 'source')}.")
    landed = intake.land_files(project, {"works": works, "institutions": institutions, "indicators": world_bank})
    _show_landed(landed)
    if landed.missing_works:
        kept = " The other files are kept: run `research` to release without it." if landed.sources else ""
        raise InputError(f"Nothing was published, as a file of works could not be read.{kept}")
    build_research(project, day)


def build_research(project: "Project", day: datetime | None = None) -> None:
    from tldr_assets.pipeline.research import RESEARCH_ASSETS
    from tldr_assets.project.releases import open_releases
    from tldr_assets.project.research.page import PAGE
    from tldr_assets.tables.research import RESEARCH, RESEARCH_COVERAGE
    from tldr_assets.tables.works import RESEARCH_SOURCES

    dated, releases = day.date() if day else project.today(), open_releases(project)
    RESEARCH_ASSETS.execute(project, dated)
    manifest = releases.manifest(RESEARCH)
    if not (version := manifest.of_day(dated)):
        return
    counts = dict(releases.read(version, RESEARCH_COVERAGE).iter_rows())
    total, measured = counts.pop("works"), counts.pop("within_years")
    counting = project.settings.research.counting
    click.echo(f"Released research for {dated}, by {counting} counting.")
    click.echo(f"It has {count(total, 'work')}, {measured:,} of them in the years measured.")
    if gaps := [f"{number:,} {measure.replace('_', ' ')}" for measure, number in counts.items() if number]:
        click.echo(f"Of all works: {', '.join(gaps).replace('doi', 'DOI')}.")
    if notes := releases.read(version, RESEARCH_SOURCES).drop_nulls("note").select("source", "note").rows():
        warn("Incomplete:", [f"{source}: {note}" for source, note in notes])
    if version == manifest.live:
        click.echo(f"The landscape is in {short_path(project.lake.location(PAGE))}")
    else:
        click.echo(f"The later release of {manifest.live_day} stays live.")


def _show_landed(landed: "Landed") -> None:
    for source in landed.sources:
        if haul := source.whole:
            noun = {"indicators": "values"}.get(source.kind, source.kind)
            click.echo(f"Landed {noun} from {printable(source.name)}: {haul.records:,}")
            if haul.refused:
                warn(f"Refused {count(haul.refused, 'record')}:", haul.refusals)
    if landed.recent:
        click.echo(f"Added {count(landed.recent, 'recent paper')} to the daily report; `run` builds it.")
    if landed.unread:
        warn(f"Refused {count(len(landed.unread), 'file')}:", landed.unread)
