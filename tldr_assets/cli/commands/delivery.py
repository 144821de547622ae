"""Commands that send editions, and hold them for approval."""

import click

from tldr_assets.cli.options import home_option, open_project
from tldr_assets.cli.terminal import printable, short_path


@click.command()
@click.option("--reader", "readers", metavar="NAME", multiple=True, help="Only to this reader; may be repeated.")
@click.option("--now", "at_once", is_flag=True, help="Don't wait for readers' days and hours.")
@click.option("--dry-run", is_flag=True, help="Say what would be sent, and send and record nothing.")
@home_option
def deliver(readers: tuple[str, ...], at_once: bool, dry_run: bool) -> None:
    """Send the editions that are due, and any that failed before.

    An edition has all that was built since the reader's last one. Exits 1 if one could not be sent.
    """
    from tldr_assets.project import delivering

    project = open_project()
    outcomes = delivering.deliver(
        project,
        readers,
        at_once=at_once,
        dry_run=dry_run,
        on_wait=lambda: click.echo("Waiting for a build or another delivery to finish.", err=True),
    )
    for outcome in outcomes:
        failed = outcome.status == "failed"
        click.secho(printable(outcome), fg="red" if failed else None, err=failed)
    if not outcomes:
        click.echo("The project has no readers.")
    if any((outcome.status, outcome.channel) == ("sent", "file") for outcome in outcomes):
        click.echo(f"The files are in {short_path(project.lake.location('editions'))}")
    if not project.settings.delivery.smtp.host and any(reader.email for reader in project.roster.readers):
        click.echo("No email is sent until tldr.yaml has a `host` under `delivery`, `smtp`.")
    if any(outcome.status == "failed" for outcome in outcomes):
        raise SystemExit(1)


@click.command()
@click.argument("reader", required=False)
@click.option("--yes", is_flag=True, help="Approve without showing the edition and asking.")
@home_option
def approve(reader: str | None, yes: bool) -> None:
    """Read a reader's pending edition, and let it go out.

    The approval lapses if the edition changes before it is sent.
    """
    from tldr_assets.delivery.message import subject
    from tldr_assets.delivery.plain import render_plain
    from tldr_assets.project import editions

    project, token = open_project(), None
    if not yes and (pending := editions.pending_edition(project, reader)):
        click.echo("\n".join(map(printable, render_plain(pending.edition.report).splitlines())))
        click.confirm("\nApprove it?", abort=True)
        token = pending.edition.token
    edition = editions.approve(project, reader, token)
    click.echo(printable(f"Approved edition {edition.number} for {edition.report.reader}: {subject(edition.report)}"))
    click.echo("It goes out with the next delivery that it is due in, or with `tldr-assets deliver --now`.")
