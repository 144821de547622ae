"""OpenSearch, from conda-forge. That build has no k-NN plugin."""

import os
import shutil
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from tldr_assets_tests.servers import (
    HOST,
    INSTALLED,
    IS_ROOT,
    NotInstalledError,
    apt_install,
    conda_install,
    free_port,
    process,
)

PREFIX = INSTALLED / "opensearch"
PROGRAM = PREFIX / "libexec" / "opensearch"


def install():
    if not shutil.which("java"):
        apt_install("default-jdk-headless")
    if not PROGRAM.exists():
        # It is all Java, so the one build runs on any processor.
        conda_install(PREFIX, "--platform", "linux-64", "--no-deps", "opensearch=2.19.1")


def _answers(url):
    with suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5):
        return True
    return False


@contextmanager
def running(folder):
    if not PROGRAM.exists() or not (java := shutil.which("java")):
        raise NotInstalledError("opensearch")
    # It refuses to run as root, and nobody else may read root's cache, so it runs from a copy.
    home = shutil.copytree(PROGRAM, folder / "home")
    for name in ("plugins", "logs"):
        (home / name).mkdir(exist_ok=True)
    if IS_ROOT:
        for path in (home, *home.rglob("*")):
            shutil.chown(path, "nobody")
    port = free_port()
    settings = {
        "discovery.type": "single-node",
        "network.host": HOST,
        "http.port": port,
        "transport.port": free_port(),
        "cluster.routing.allocation.disk.threshold_enabled": "false",
    }
    environment = os.environ | {
        "OPENSEARCH_JAVA_HOME": str(Path(java).resolve().parent.parent),
        "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        "OPENSEARCH_TMPDIR": str(folder),
    }
    command = [home / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())]
    url = f"http://{HOST}:{port}"
    health = f"{url}/_cluster/health?wait_for_status=yellow"
    with process(command, folder, lambda: _answers(health), env=environment, user="nobody" if IS_ROOT else None):
        yield url
