"""A tailored daily report on news and papers, built as a Dagster asset graph."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tldr_assets.errors import (
    InputError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    SettingsError,
    StoreError,
    TableError,
    TldrError,
)

if TYPE_CHECKING:
    from tldr_assets.project.knowledge import KnowledgeGraph
    from tldr_assets.project.reading import load
    from tldr_assets.project.search import search
    from tldr_assets.workflows.workflow import Workflow

__all__ = [
    "InputError",
    "KnowledgeGraph",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "SettingsError",
    "StoreError",
    "TableError",
    "TldrError",
    "Workflow",
    "load",
    "search",
]

# These libraries report usage unless told otherwise before they are imported.
os.environ.setdefault("DAGSTER_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_IMPORTED_ON_USE = {
    "search": "tldr_assets.project.search",
    "KnowledgeGraph": "tldr_assets.project.knowledge",
    "Workflow": "tldr_assets.workflows.workflow",
    "load": "tldr_assets.project.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _IMPORTED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_IMPORTED_ON_USE[name]), name)
