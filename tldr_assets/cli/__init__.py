"""The `tldr-assets` command."""

import atexit
import errno
import gc
from typing import Any

import click

from tldr_assets.cli.options import home_option
from tldr_assets.discover import discover
from tldr_assets.errors import TldrError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except TldrError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.filename:
                raise click.ClickException(f"{error.filename}: {error.strerror}") from None
            if error.errno in (errno.ENOSPC, errno.EDQUOT):  # a write to an open file names none
                raise click.ClickException(str(error.strerror)) from None
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="tldr-assets")
@home_option
def main() -> None:
    """A tailored daily report: the few things each reader asked to know, once, with the evidence."""
    # Dagster's import makes objects that live as long as the process. Searching them for garbage again and again, and
    # once more at exit, is about a tenth of an ordinary day's run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


_found = discover("tldr_assets.cli.commands", click.Command)
_nested = [command for group in _found if isinstance(group, click.Group) for command in group.commands.values()]
main.commands = {str(command.name): command for command in _found if command not in _nested}
