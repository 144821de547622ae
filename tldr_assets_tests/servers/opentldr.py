"""OpenTLDR, an outside client of the graph. It is no server, but is installed like one, in a place of its own."""

import subprocess
from contextlib import contextmanager

from tldr_assets_tests.servers import INSTALLED, NotInstalledError

_FOLDER = INSTALLED / "opentldr"
_PYTHON = _FOLDER / "bin" / "python"
_COMPLETE = _FOLDER / "complete"


def install():
    if not _COMPLETE.exists():
        subprocess.run(["uv", "venv", "-q", "--no-project", "--allow-existing", _FOLDER], check=True)
        # It predates neomodel 6.
        subprocess.run(["uv", "pip", "install", "-q", "-p", _PYTHON, "opentldr==1.0.0", "neomodel<6"], check=True)
        _COMPLETE.touch()


@contextmanager
def running(folder):
    """Gives the Python that has it, in place of a URL."""
    if not _COMPLETE.exists():
        raise NotInstalledError
    yield str(_PYTHON)
