"""Things that people did and that can't be rebuilt, such as ratings and edits."""

import time
import uuid
from collections.abc import Sequence
from typing import Any

from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document

Entry = dict[str, Any]


class Journal:
    """Entries in `state/NAME/`, only ever added to. Each addition is a file of its own, so writers need no lock."""

    def __init__(self, files: Files, name: str) -> None:
        self._files = files
        self._folder = f"state/{name}"

    def append(self, entries: Sequence[Entry]) -> None:
        if entries:
            name = f"{self._folder}/{time.time_ns():020}-{uuid.uuid4().hex[:8]}.json"
            write_document(self._files, name, {"entries": list(entries)})

    def read(self) -> list[Entry]:
        """Oldest first."""
        names = self._files.names(self._folder)
        documents = self._files.each(lambda name: read_document(self._files, f"{self._folder}/{name}"), names)
        return [entry for document in documents if document for entry in document["entries"]]
