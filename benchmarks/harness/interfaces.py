"""The ways to ask the product for something. In their texts, `$first` is the project's first day with input."""

import json
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.harness.measuring import COMMAND, Measured, megabytes, run, seconds, serving
from benchmarks.harness.projects import DAY
from tldr_assets.project.folder import Project

_ROUNDS, _ENOUGH_SECONDS = 20, 1


@dataclass(frozen=True)
class Way:
    interface: str
    measure: Callable[[Path], Measured]


def _program(interface: str, *command: object) -> Way:
    def measure(home: Path) -> Measured:
        first = str(min(Project(home).landing.days(), default=DAY))
        return run(home, *(str(word).replace("$first", first) for word in command))

    return Way(interface, measure)


def cli(arguments: str) -> Way:
    return _program("CLI", COMMAND, *shlex.split(arguments))


def python(code: str, interface: str = "Python") -> Way:
    return _program(interface, sys.executable, "-c", code)


def job(name: str, tags: dict[str, str] | None = None) -> Way:
    """As the UI launches one: a process loads the definitions, and records its run in the project's instance."""
    return _dagster("job", "execute", "--job", name, "--tags", json.dumps(tags or {}))


def assets(selection: str) -> Way:
    return _dagster("asset", "materialize", "--select", selection, "--partition", DAY)


def _dagster(*arguments: object) -> Way:
    return _program("Dagster", COMMAND.with_name("dagster"), *arguments, "--module-name", "tldr_assets.definitions")


def http(*requests: str | tuple[str, object]) -> Way:
    """Paths to GET, or with a body to POST: the median time for them all, on a warm server. `$round` counts from 0."""

    def measure(home: Path) -> Measured:
        with serving(home) as site:
            answers: list[str] = []

            def ask(number: int) -> None:
                filled = json.loads(json.dumps(requests).replace("$round", str(number)))
                answers[:] = (site.fetch(each) if isinstance(each, str) else site.fetch(*each) for each in filled)

            # The server loads these as it starts, which would slow whatever else it is asked meanwhile.
            if Project(home).landing.days():
                site.fetch("/api/search?q=news")
                site.fetch("/api/names")
            ask(0)
            before, times = site.cpu_seconds(), []
            while len(times) < _ROUNDS and sum(times) < _ENOUGH_SECONDS:
                times.append(seconds(lambda: ask(len(times) + 1)))
            cpu_seconds = (site.cpu_seconds() - before) / len(times)
            return Measured(median(times), cpu_seconds, megabytes(process=site.process), "\n".join(answers))

    return Way("HTTP", measure)
