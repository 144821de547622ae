"""Commands that edit reports by hand."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from tldr_assets.cli.options import day_option, from_option, home_option, open_project, reader_option, to_option
from tldr_assets.cli.terminal import printable

if TYPE_CHECKING:
    from tldr_assets.briefing.edits import Action, Edit
    from tldr_assets.project.folder import Project


@click.group()
def curate() -> None:
    """Pin, drop, annotate or split stories.

    ARTICLE is a link, an id, or all or part of a title. It stands for the story that it is in.
    """


@curate.command()
@click.argument("article")
@reader_option
@click.option("--request", metavar="TITLE", help="The section to put it in.  [default: the closest]")
@day_option
@home_option
def pin(article: str, reader: str | None, request: str | None, day: str | None) -> None:
    """Show a story first and in full."""
    from tldr_assets.project import curation

    project = open_project()
    _confirm(project, "Saved", [curation.pin(project, article, reader=reader, request=request, day=day)])


@curate.command()
@click.argument("article")
@reader_option
@day_option
@home_option
def drop(article: str, reader: str | None, day: str | None) -> None:
    """Leave a story out."""
    from tldr_assets.project import curation

    project = open_project()
    _confirm(project, "Saved", [curation.drop(project, article, reader=reader, day=day)])


@curate.command()
@click.argument("article")
@click.argument("note")
@reader_option
@day_option
@home_option
def annotate(article: str, note: str, reader: str | None, day: str | None) -> None:
    """Print a note under a story's entry."""
    from tldr_assets.project import curation

    project = open_project()
    _confirm(project, "Saved", [curation.annotate(project, article, note, reader=reader, day=day)])


@curate.command()
@click.argument("articles", metavar="ARTICLE...", nargs=-1, required=True)
@day_option
@home_option
def split(articles: tuple[str, ...], day: str | None) -> None:
    """Make articles a story of their own, for every reader."""
    from tldr_assets.project import curation

    project = open_project()
    _confirm(project, "Saved", curation.split(project, articles, day=day))


@curate.command()
@click.argument("action", type=click.Choice(["pin", "drop", "annotate", "split"], case_sensitive=False))
@click.argument("article")
@reader_option
@day_option
@home_option
def undo(action: "Action", article: str, reader: str | None, day: str | None) -> None:
    """Take an edit back."""
    from tldr_assets.project import curation

    project = open_project()
    _confirm(project, "Undone", curation.undo(project, action, article, reader=reader, day=day))


@curate.command("list")
@click.option("--reader", metavar="NAME", help="Only this reader's.")
@from_option
@to_option
@home_option
def list_edits(reader: str | None, start: str | None, end: str | None) -> None:
    """List the edits in force."""
    from tldr_assets.project import curation

    project = open_project()
    edits = curation.list_edits(project, reader=reader, start=start, end=end)
    click.echo("\n".join(_lines(project, edits)) if edits else "There are no edits.")


def _confirm(project: "Project", done: str, edits: Sequence["Edit"]) -> None:
    for line in _lines(project, edits):
        click.echo(f"{done}: {line}")
    click.echo("`tldr-assets run` brings the reports up to date.")


def _lines(project: "Project", edits: Sequence["Edit"]) -> list[str]:
    import polars as pl

    from tldr_assets.project.finding import describe

    keys = pl.DataFrame([(edit.day, edit.content_id) for edit in edits], ["day", "content_id"], orient="row")
    headlines = {(each.day, each.content_id): f"“{each.headline}”" for each in describe(project, keys)}
    lines = []
    for edit in edits:
        headline = headlines.get((edit.day, edit.content_id), "an article that is gone")
        detail = {"pin": f" under {edit.text}", "annotate": f": {edit.text}"}.get(edit.action, "")
        lines.append(printable(f"{edit.day} {edit.action} {headline} for {edit.reader or 'everyone'}{detail}"))
    return lines
