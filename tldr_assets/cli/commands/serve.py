"""The reading site, and its login tokens."""

import click

from tldr_assets.cli.options import home_option, open_project
from tldr_assets.cli.terminal import printable


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="On any but loopback, readers must log in.")
@click.option("--login", is_flag=True, help="Require tokens on loopback too, as on a machine that others use.")
@home_option
def serve(port: int, host: str, login: bool) -> None:
    """Serve the reading site and its API."""
    from tldr_assets.web.server import serve_site

    serve_site(open_project(), host, port, login=login, announce=click.echo)


@click.command()
@click.argument("reader", required=False)
@click.option("--revoke", is_flag=True, help="End the reader's token, and make no other.")
@home_option
def token(reader: str | None, revoke: bool) -> None:
    """Make READER a login token for the site, in place of any earlier one."""
    from tldr_assets.web.tokens import make_token, revoke_token

    if revoke:
        click.echo(f"{printable(revoke_token(open_project(), reader))} can no longer log in.")
        return
    reader, made = make_token(open_project(), reader)
    click.echo(f"The token of {printable(reader)}. Only its hash is kept, so it can't be shown again:", err=True)
    click.echo(made)
