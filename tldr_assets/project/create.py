"""Making a new project, empty or from the packaged sample. Files that exist are never overwritten."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from tldr_assets.project.home import READERS_FILE, SETTINGS_FILE
from tldr_assets.settings.template import settings_template
from tldr_assets.stores.files import LocalFiles

TEMPLATES = files("tldr_assets.project") / "templates"


def create_project(home: Path) -> None:
    _write_new(home, SETTINGS_FILE, settings_template().encode())
    _write_new(home, READERS_FILE, (TEMPLATES / READERS_FILE).read_bytes())
    (home / "data" / "inbox").mkdir(parents=True, exist_ok=True)


def create_demo(home: Path) -> None:
    for entry in (files("tldr_assets") / "sample").iterdir():
        _copy(entry, home, "data/" if entry.is_dir() else "")
    create_project(home)


def prepare_instance(home: Path) -> Path:
    """The folder of the project's Dagster instance."""
    _write_new(home, "data/dagster/dagster.yaml", (TEMPLATES / "dagster.yaml").read_bytes())
    return home / "data" / "dagster"


def _copy(entry: Traversable, home: Path, folder: str) -> None:
    if entry.is_file():
        _write_new(home, folder + entry.name, entry.read_bytes())
    else:
        for child in entry.iterdir():
            _copy(child, home, f"{folder}{entry.name}/")


def _write_new(home: Path, name: str, data: bytes) -> None:
    if not (home / name).exists():
        LocalFiles(home).write(name, data)
