"""Collecting from every source, with an account of it."""

import click

from tldr_assets.cli.terminal import count, progress_bar, warn
from tldr_assets.project.collecting import collect_files, collect_live
from tldr_assets.project.folder import Project


def collect_and_tell(project: Project) -> bool:
    """Whether anything landed."""
    with progress_bar("Collecting"):
        live, files = collect_live(project), collect_files(project)
    new, revised = live.new + files.new, live.revised + files.revised
    if new or revised:
        click.echo(f"Collected {count(new, 'new item')}{' and ' + count(revised, 'revision') if revised else ''}.")
    if forgotten := live.forgotten + files.forgotten:
        click.echo(f"Left out {count(forgotten, 'forgotten item')}; `tldr-assets forget --list` says why.")
    if files.refused:
        refused = sum(refusal.items for refusal in files.refused)
        warn(f"Refused {refused:,} (kept in the table `refusals`):", files.refused)
    health = live.health + files.health
    if unwell := sorted((each for each in health if each.cause), key=lambda each: each.status != "failed"):
        warn(f"Trouble with {len(unwell):,} of {count(len(health), 'source')} (see the table `source_health`):", unwell)
    return bool(new or revised)
