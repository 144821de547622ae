"""Commands for users' own workflows."""

import signal

import click

from tldr_assets.cli.options import given_home, home_option
from tldr_assets.cli.terminal import count


@click.group()
def workflow() -> None:
    """Run your own workflows."""


@workflow.command("run")
@click.argument("name")
@click.option("--code", metavar="FILE.py[:CLASS]", help="Its class, if the settings don't name one.")
@click.option("--once", is_flag=True, help="Stop when a Kafka source has been caught up with.")
@home_option
def run_workflow(name: str, code: str | None, once: bool) -> None:
    """Run a workflow that tldr.yaml or ~/.config/clx/NAME/workflow.yaml describes.

    A Kafka source is followed until Ctrl-C or SIGTERM, which first finish the batch in hand.
    """
    from tldr_assets.project.own_workflows import find_step, standalone_workflow

    project, step = find_step(given_home(), name)
    if project and step and (step.input or step.enrich):
        from tldr_assets.cli.morning import collect_and_build
        from tldr_assets.project.build import Build
        from tldr_assets.project.plan import find_stale

        collect_and_build(project)  # it is an asset, so whatever it reads is built first
        raise SystemExit(int(any(step.table_name in tables for tables in find_stale(Build(project)).values())))
    found = standalone_workflow(project, step, name, code)
    stops = (signal.SIGINT, signal.SIGTERM) if (found.source or {}).get("type") == "kafka" else ()
    before = {number: signal.getsignal(number) for number in stops}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        found.stop_workflow()
        restore()  # so a second one doesn't wait

    for number in stops:
        signal.signal(number, stop)
    try:
        outcome = found.run_workflow(once=once)
    finally:
        restore()
    click.echo(f"{found.name} read {count(outcome.read, 'row')} and wrote {outcome.written:,}.")
