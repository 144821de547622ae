"""Time and peak memory of whole processes, on Linux, and of calls."""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

COMMAND = Path(sys.executable).with_name("tldr-assets")

# Linux counts a parent's memory in its child's peak, so a bare interpreter stands between them.
_GO_BETWEEN = """
import os, sys, time
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as figures:
    print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6, file=figures)
sys.exit(bool(status))
"""


class FailedError(Exception):
    """What was to be measured failed, or didn't do its work."""


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run(home: Path, *command: object, variables: Mapping[str, str] = {}) -> Measured:
    """A program, in the project's folder."""
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            [sys.executable, "-IS", "-c", _GO_BETWEEN, figures.name, *map(str, command)],
            cwd=home,
            env=_environment(home) | dict(variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if done.returncode:
            raise FailedError(done.stdout[-2000:] or "It ended without a word.")
        return Measured(*map(float, figures.read().split()), done.stdout)


def _environment(home: Path) -> dict[str, str]:
    """The stores and the Dagster instance of whoever runs this must never be touched."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TLDR_ASSETS_")}
    return inherited | {"DAGSTER_HOME": str(home / "data/dagster"), "DAGSTER_DISABLE_TELEMETRY": "1"}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def megabytes(field: str = "VmHWM", process: int | str = "self") -> float:
    """Of a running process: by default, its peak so far."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) * 1024 / 1e6


@dataclass(frozen=True)
class Site:
    address: str
    process: int
    connection: http.client.HTTPConnection

    def fetch(self, path: str, body: object = None) -> str:
        """With a body, it is a POST."""
        if body is None:
            self.connection.request("GET", path)
        else:
            self.connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        answer = self.connection.getresponse()
        text = answer.read().decode()
        if answer.status != 200:
            raise FailedError(f"{path} gave {answer.status}: {text[-500:]}")
        return text

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.process}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving(home: Path) -> Iterator[Site]:
    """The real `serve` command, on loopback."""
    command = [COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=home, env=_environment(home), stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (announced := server.stdout.readline()):
                raise FailedError("The site didn't start.")
            address = announced.split()[-1]
            with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=600)) as connection:
                yield Site(address, server.pid, connection)
        finally:
            server.terminate()
