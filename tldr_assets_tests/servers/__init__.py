"""Real servers for tests and for developers, on loopback, with usage reporting off.

Each module here has `install()`, which does nothing if the server is already there, and `running(folder)`, a context
manager that starts it on a free port and gives its URL.
"""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

HOST = "127.0.0.1"
INSTALLED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tldr-assets-servers"
IS_ROOT = os.geteuid() == 0


class NotInstalledError(Exception):
    pass


def every_server():
    return {m.name: import_module(f"{__name__}.{m.name}") for m in iter_modules(__path__) if not m.name.startswith("_")}


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def apt_install(*packages):
    sudo = [] if IS_ROOT else ["sudo"]
    subprocess.run([*sudo, "apt-get", "update", "-qq"], check=True)
    install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages]
    subprocess.run([*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install], check=True, stdout=subprocess.DEVNULL)


def conda_install(prefix, *arguments):
    if not shutil.which("micromamba"):
        raise NotInstalledError("micromamba, which installs from conda-forge, is not on PATH")
    subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *arguments], check=True)


def maven_install(folder, *artifacts):
    """The jars of each `group:name:version`, and all that they need."""
    if not shutil.which("mvn"):
        apt_install("maven", "default-jdk-headless")
    form = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
    folder.mkdir(parents=True, exist_ok=True)
    wanted = "".join(form.format(*artifact.split(":")) for artifact in artifacts)
    (folder / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>server</artifactId>"
        f"<version>1</version><dependencies>{wanted}</dependencies></project>"
    )
    subprocess.run(
        ["mvn", "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=part"], cwd=folder, check=True
    )
    (folder / "part").rename(folder / "jars")


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def process(command, folder, ready, **options):
    """A server's process, once `ready()` holds. Its output is in the folder's `log`."""
    with (folder / "log").open("ab") as log:
        server = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, cwd=folder, **options)
    try:
        deadline = time.monotonic() + 240
        while not ready():
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{(folder / 'log').read_text()[-2000:]}")
            time.sleep(0.1)
        yield server
    finally:
        server.terminate()
        try:
            server.wait(15)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


@contextmanager
def scratch_folder():
    """A folder that a server may write to even when it runs as another user."""
    with tempfile.TemporaryDirectory(prefix="tldr-server-", ignore_cleanup_errors=True) as name:
        Path(name).chmod(0o777)
        yield Path(name)
