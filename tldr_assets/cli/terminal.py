"""What commands print."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

_FAULTS_SHOWN = 20


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def short_path(location: str) -> str:
    """Relative to the current folder, where it is below it."""
    path = Path(location)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else location


def printable(text: object) -> str:
    """Text from outside, on one line and unable to steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text))


def warn(heading: str, faults: Sequence[object]) -> None:
    click.secho(heading, fg="yellow", err=True)
    for fault in faults[:_FAULTS_SHOWN]:
        click.echo(f"  {printable(fault)}", err=True)
    if len(faults) > _FAULTS_SHOWN:
        click.echo(f"  and {len(faults) - _FAULTS_SHOWN:,} more", err=True)


@contextmanager
def progress_bar(label: str, total: int | None = None) -> Iterator[Callable[[str], None]]:
    """Gives a function that advances the bar and names what was finished. Only a terminal shows it."""
    if not sys.stderr.isatty():
        yield lambda finished: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[finished]}", style="dim", markup=False),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=total, finished="")
        yield lambda finished: bar.update(task, advance=1, finished=finished)
