"""The `forget` command."""

import shlex
from typing import TYPE_CHECKING

import click

from tldr_assets.cli.options import home_option, open_project
from tldr_assets.cli.terminal import count, printable

if TYPE_CHECKING:
    from tldr_assets.project.folder import Project
    from tldr_assets.project.forgetting import Selection

_TITLES_SHOWN = 10


@click.command()
@click.argument("target", required=False, metavar="FILE-or-URL-or-SOURCE")
@click.option("--dry-run", is_flag=True, help="Say what would be withdrawn, and withdraw nothing.")
@click.option("--undo", is_flag=True, help="Let the items land again, if their file or feed still has them.")
@click.option("--list", "listing", is_flag=True, help="Show what has been forgotten.")
@home_option
def forget(target: str | None, dry_run: bool, undo: bool, listing: bool) -> None:
    """Withdraw items from landing and from everything built from them.

    Name a file, a folder, a feed, an article's link or an outlet. The items stay out though the source still has them.
    """
    if listing == bool(target) or dry_run + undo + listing > 1:
        raise click.UsageError("Name what to forget, with at most one of --dry-run and --undo, or give --list alone.")
    from tldr_assets.cli.morning import collect_and_build
    from tldr_assets.project import forgetting

    project = open_project()
    if not target:
        _list(project)
    elif dry_run:
        selection = forgetting.select(project, target)
        click.echo(f"Would forget {_describe(selection)}.")
        for day, title in selection.rows.unique("item").sort("day", "title")["day", "title"][:_TITLES_SHOWN].rows():
            click.echo(f"  {day}  {printable(title)[:100]}")
    elif undo:
        items = forgetting.undo(project, target)
        click.echo(f"{count(items, 'item')} may land again.")
        collect_and_build(project)
    else:
        from tldr_assets.pipeline.history import compact_history

        _withdraw(project, target)
        try:
            collect_and_build(project)
        finally:
            compact_history(project.home)


def _withdraw(project: "Project", target: str) -> None:
    from tldr_assets.pipeline.history import erase_history
    from tldr_assets.project import forgetting
    from tldr_assets.project.collecting import collect_files

    waiting = "Waiting for another run to finish."
    with project.lock("build", on_wait=lambda: click.echo(waiting, err=True)), project.lock("collect"):
        collect_files(project)  # or what it has yet to give would land straight afterwards
        selection = forgetting.select(project, target)
        erase_history(project.home, forgetting.days_built_from(project, selection.days))
        forgetting.forget(project, selection)
    click.echo(f"Forgot {_describe(selection)}." if selection.days else "That was forgotten already.")
    click.echo(f"To undo it: tldr-assets forget --undo {printable(shlex.quote(selection.name))}")
    if selection.goes_on:
        click.echo("Its later items will still be collected, unless you remove their feed or folder from tldr.yaml.")


def _describe(selection: "Selection") -> str:
    refusals = sum(map(len, selection.refusals.values()))
    also = f" and {count(refusals, 'refusal')}" if refusals else ""
    return f"{count(selection.items, 'item')}{also} on {count(len(selection.days), 'day')}"


def _list(project: "Project") -> None:
    from tldr_assets.sources.withdrawal import ForgottenList

    entries = ForgottenList(project.lake).entries
    for entry in entries:
        click.echo(f"{entry.on}  {count(entry.items, 'item'):>12}  {printable(entry.target)}")
    if not entries:
        click.echo("Nothing has been forgotten.")
