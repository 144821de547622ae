"""The `add` command."""

import click

from tldr_assets.cli.options import home_option, open_project
from tldr_assets.cli.terminal import count, printable, warn


@click.command()
@click.argument("source")
@click.option("--name", help="What reports call the feed.  [default: its own title]")
@click.option("--full-text", is_flag=True, help="Fetch each item's page, for feeds that give only teasers.")
@home_option
def add(source: str, name: str | None, full_text: bool) -> None:
    """Add a feed URL, an OPML file, a folder, a file or an s3:// prefix.

    arxiv:cs.AI adds a category's daily listing, and "arxiv:all:graphene" the newest results of a search.
    """
    from tldr_assets.project.subscribing import feeds_in, subscribe

    project = open_project()
    if (feeds := feeds_in(source)) is None:
        from tldr_assets.project.adding import add_files

        if name or full_text:
            raise click.UsageError("--name and --full-text are for feeds.")
        for line in add_files(project, source):
            click.echo(printable(line))
        return

    if name and len(feeds) > 1:
        raise click.UsageError("--name is for one feed, and this file lists several.")
    changes = ({"name": (name or "").strip() or feed.name, "full_text": full_text} for feed in feeds)
    outcome = subscribe(project, (feed.model_copy(update=change) for feed, change in zip(feeds, changes, strict=True)))
    if outcome.added:
        click.echo(f"Added {count(len(outcome.added), 'feed')} to tldr.yaml. Next: tldr-assets run")
    if outcome.known:
        click.echo(f"Left {count(len(outcome.known), 'feed')} as listed already; edit tldr.yaml to change one.")
    if outcome.refused:
        warn(
            "Left out, having no http or https address:",
            [feed.name or "one without a name" for feed in outcome.refused],
        )
        if not outcome.added and not outcome.known:
            raise SystemExit(1)
