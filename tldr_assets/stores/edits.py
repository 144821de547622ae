"""Analysts' edits, in `state/curation/`."""

from collections.abc import Iterable
from datetime import date

from tldr_assets.briefing.edits import Edit
from tldr_assets.stores.files import Files
from tldr_assets.stores.journal import Journal


class EditLog:
    def __init__(self, files: Files) -> None:
        self._journal = Journal(files, "curation")

    def record(self, *, made: Iterable[Edit] = (), undone: Iterable[Edit] = ()) -> None:
        """All or none."""
        entries = [vars(edit) | {"undone": True} for edit in undone] + [vars(edit) | {"undone": False} for edit in made]
        self._journal.append(entries)

    def in_force(self) -> list[Edit]:
        """Oldest first. An edit replaces an earlier one of its kind on the same article for the same reader."""
        edits: dict[tuple[str, str, str, str], Edit] = {}
        for entry in self._journal.read():
            key = action, day, content_id, reader = entry["action"], entry["day"], entry["content_id"], entry["reader"]
            edits.pop(key, None)
            if not entry["undone"]:
                edits[key] = Edit(action, date.fromisoformat(day), content_id, reader, entry["text"])
        return list(edits.values())
