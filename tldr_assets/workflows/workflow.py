"""The class that users extend."""

import logging
import time
from collections.abc import Callable, Mapping
from datetime import date
from functools import wraps
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from tldr_assets.errors import SettingsError
from tldr_assets.settings.endpoints import DESTINATIONS, SOURCES, Destination, Source
from tldr_assets.workflows.configuration import Given, files_of, read_configuration

if TYPE_CHECKING:
    from tldr_assets.workflows.running import Outcome

Keys = Mapping[str, Any] | Given

_log = logging.getLogger("tldr_assets.workflows")


class Workflow:
    """Subclass it and write `workflow`. Unchanged, it copies its source to its destination.

    A source or destination that isn't given comes from `~/.config/clx/NAME/workflow.yaml`, else from
    `/etc/clx/NAME/workflow.yaml`. Those files' other keys become attributes.
    """

    frame_type: Literal["polars", "pandas", "cudf", "dask"] = "polars"
    # These two are set when it runs as an asset.
    day: date
    tables: dict[str, pl.DataFrame]

    def __init__(self, name: str | None = None, source: Keys | None = None, destination: Keys | None = None) -> None:
        self.name = name or type(self).__name__
        self.home = Path()  # relative paths start here
        self._stopping = Event()
        self._source: Source | None = None
        self._destination: Destination | None = None
        found = read_configuration(self.name)
        set_attributes(self, found.attributes)
        if source := source or found.ends.get("source"):
            self.set_source(source)
        if destination := destination or found.ends.get("destination"):
            self.set_destination(destination)

    def workflow(self, frame: Any) -> Any:
        """One batch in, one out. A frame of any supported library may be returned."""
        return frame

    @property
    def source(self) -> dict[str, Any] | None:
        return self._source.model_dump(by_alias=True, exclude_unset=True) if self._source else None

    @property
    def destination(self) -> dict[str, Any] | None:
        return self._destination.model_dump(exclude_unset=True) if self._destination else None

    def set_source(self, source: Keys) -> None:
        self._source = _given("source", source).parse(SOURCES)

    def set_destination(self, destination: Keys) -> None:
        self._destination = _given("destination", destination).parse(DESTINATIONS)

    def run_workflow(self, *, once: bool = False) -> "Outcome":
        """Read, transform and write. A Kafka source is followed until stopped or, with `once`, until caught up."""
        from tldr_assets.workflows.running import run

        if not (self._source and self._destination):
            lacking = "destination" if self._source else "source"
            raise SettingsError(f"{self.name} has no {lacking}: give it one, or write one in {files_of(self.name)[-1]}")
        try:
            outcome = run(self, self._source, self._destination, self._stopping, once=once)
        finally:
            self._stopping.clear()
        if outcome.refused:
            _log.warning("%s set aside %s unreadable, with the causes, in %s", self.name, *outcome[-2:])
        return outcome

    def stop_workflow(self) -> None:
        """From any thread or signal handler. The batch in hand is finished first."""
        self._stopping.set()

    @staticmethod
    def benchmark(function: Callable[..., Any]) -> Callable[..., Any]:
        """A decorator that logs how long each call takes."""

        @wraps(function)
        def timed(*arguments: Any, **keywords: Any) -> Any:
            started = time.perf_counter()
            result = function(*arguments, **keywords)
            _log.info("%s took %.3f s", function.__name__, time.perf_counter() - started)
            return result

        return timed


def set_attributes(workflow: Workflow, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if name != "frame_type" and (hasattr(Workflow, name) or name in ("name", "home", "day", "tables")):
            raise SettingsError(f"{workflow.name} can't have an option named {name}: every workflow has that attribute")
        setattr(workflow, name, value)


def _given(end: str, keys: Keys) -> Given:
    return keys if isinstance(keys, Given) else Given(end, dict(keys) if isinstance(keys, Mapping) else keys)
