"""`dagster dev` on a project, kept in step with the project's calendar."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import click

from tldr_assets.errors import TldrError
from tldr_assets.project.collecting import collect_files
from tldr_assets.project.create import prepare_instance
from tldr_assets.project.folder import Project
from tldr_assets.project.home import HOME_VARIABLE

_HOST = "127.0.0.1"
_MODULE = "tldr_assets.definitions"
_SECONDS_BETWEEN_LOOKS = 5
# Its advice is to use `dg dev`, which a project of ours has neither the program nor the files for.
_NO_ADVICE = "-Wignore:Function `dev_command` is superseded"


def serve_dagster(project: Project, port: int) -> int:
    collect_files(project)  # so that the calendar reaches back to whatever is in the inbox
    instance = prepare_instance(project.home)
    shown = _definitions_depend_on(project)
    # A shell's `&` starts programs with SIGINT ignored, and Dagster would inherit that and never stop.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    click.echo(f"Dagster's UI will be at http://{_HOST}:{port}")
    server = subprocess.Popen(
        [sys.executable, _NO_ADVICE, "-m", "dagster", "dev", "-m", _MODULE, "--host", _HOST, "--port", str(port)],
        cwd=project.data,  # the UI shows only those executed notebooks that are below it
        env=os.environ | {"DAGSTER_HOME": str(instance), HOME_VARIABLE: str(project.home)},
        start_new_session=True,  # one interrupt, from here, lets it stop its own children in order
    )
    try:
        while True:
            with suppress(subprocess.TimeoutExpired):
                return server.wait(_SECONDS_BETWEEN_LOOKS)
            with suppress(TldrError):  # a half-edited file is the next run's to report
                if (now := _definitions_depend_on(Project(project.home))) != shown and _reload(port):
                    shown = now
    except KeyboardInterrupt:
        return 0
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()


def _definitions_depend_on(project: Project) -> object:
    return project.calendar_start(), project.settings


def _reload(port: int) -> bool:
    from dagster_graphql import DagsterGraphQLClient, DagsterGraphQLClientError

    try:
        DagsterGraphQLClient(_HOST, port).reload_repository_location(_MODULE)
    except DagsterGraphQLClientError:
        return False
    return True
