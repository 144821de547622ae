"""Commands that read stored tables."""

from pathlib import Path

import click

from tldr_assets.cli.options import from_option, home_option, open_project, to_option
from tldr_assets.cli.terminal import count


@click.command()
@click.argument("table")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@from_option
@to_option
@home_option
def export(table: str, file: Path, start: str | None, end: str | None) -> None:
    """Write a table's stored days to a .jsonl, .csv or .parquet file."""
    from tldr_assets.project.export import export_table
    from tldr_assets.project.own_steps import table_of

    project = open_project()
    rows = export_table(project, table_of(project, table), file, start, end)
    click.echo(f"Wrote {count(rows, 'row')} to {file}")
