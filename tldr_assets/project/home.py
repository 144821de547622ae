"""Where a project is, and what its files are called."""

import os
from pathlib import Path

HOME_VARIABLE = "TLDR_ASSETS_HOME"
SETTINGS_FILE = "tldr.yaml"
READERS_FILE = "readers.yaml"
REFERENCE_FILE = "reference.yaml"


def find_home(given: str | Path | None = None) -> Path:
    return Path(given or os.environ.get(HOME_VARIABLE) or ".").expanduser().resolve()
