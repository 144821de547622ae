"""No server, but installed like one: Deque's axe-core, which checks a page's accessibility."""

import shutil
import subprocess
from contextlib import contextmanager

from tldr_assets_tests.servers import INSTALLED, NotInstalledError, apt_install

PREFIX = INSTALLED / "axe"
SCRIPT = PREFIX / "node_modules" / "axe-core" / "axe.min.js"


def install():
    if not SCRIPT.is_file():
        if not shutil.which("npm"):
            apt_install("npm")
        quietly = ["--silent", "--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
        subprocess.run(["npm", "install", *quietly, "--prefix", PREFIX, "axe-core@4.11.0"], check=True)


@contextmanager
def running(folder):
    """Gives the script's path."""
    if not SCRIPT.is_file():
        raise NotInstalledError
    yield str(SCRIPT)
