"""Making a new project, empty or from the packaged sample. Files that exist are never overwritten."""

import os
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from tldr_assets.project.home import READERS_FILE, SETTINGS_FILE
from tldr_assets.settings.project import read_settings
from tldr_assets.settings.template import settings_template
from tldr_assets.stores.files import LocalFiles

TEMPLATES = files("tldr_assets.project") / "templates"

# Dagster shows its instance's settings in the UI, so they name this variable and not the address.
_STORAGE_VARIABLE = "TLDR_DAGSTER_STORAGE"
_ON_POSTGRES = f"""
storage:
  postgres:
    postgres_url:
      env: {_STORAGE_VARIABLE}
"""


def create_project(home: Path) -> None:
    _write_new(home, SETTINGS_FILE, settings_template().encode())
    _write_new(home, READERS_FILE, (TEMPLATES / READERS_FILE).read_bytes())
    (home / "data" / "inbox").mkdir(parents=True, exist_ok=True)


def create_demo(home: Path) -> None:
    for entry in (files("tldr_assets") / "sample").iterdir():
        _copy(entry, home, "data/" if entry.is_dir() else "")
    create_project(home)


def prepare_instance(home: Path) -> Path:
    """The folder of the project's Dagster instance, ready for this process and its children to open."""
    folder, settings = "data/dagster", (TEMPLATES / "dagster.yaml").read_bytes()
    if url := read_settings(home / SETTINGS_FILE, os.environ).stores.dagster:
        from tldr_assets.stores.postgres.database import Database

        Database(url.get_secret_value()).version()  # creates it, or says clearly why it can't be used
        # dagster-postgres installs psycopg2, which is no longer SQLAlchemy's default.
        os.environ[_STORAGE_VARIABLE] = "postgresql+psycopg2://" + url.get_secret_value().partition("://")[2]
        folder, settings = f"{folder}/postgres", settings + _ON_POSTGRES.encode()
    _write_new(home, f"{folder}/dagster.yaml", settings)
    return home / folder


def _copy(entry: Traversable, home: Path, folder: str) -> None:
    if entry.is_file():
        _write_new(home, folder + entry.name, entry.read_bytes())
    else:
        for child in entry.iterdir():
            _copy(child, home, f"{folder}{entry.name}/")


def _write_new(home: Path, name: str, data: bytes) -> None:
    if not (home / name).exists():
        LocalFiles(home).write(name, data)
