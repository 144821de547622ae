"""The `tldr-assets` command. Each command imports what it needs when it runs, so that `--help` is instant."""

from typing import Any

import click

from tldr_assets.cli import building, projects, tables
from tldr_assets.cli.options import home_option
from tldr_assets.errors import TldrError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except TldrError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if not error.filename:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="tldr-assets")
@home_option
def main() -> None:
    """A tailored daily report: the few things each reader asked to know, once, with the evidence."""


for _command in (projects.demo, projects.init, projects.dev, building.run, tables.export):
    main.add_command(_command)
