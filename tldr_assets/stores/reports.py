"""The files that people read."""

from collections.abc import Mapping
from datetime import date

from tldr_assets.stores.files import Files

_FORMATS = (".html", ".md", ".json")


class ReportFolder:
    """A day's reports are `reports/DAY/READER.html`, `.md` and `.json`."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def replace(self, day: date, rendered: Mapping[str, bytes]) -> None:
        folder = f"reports/{day}"
        for name, data in rendered.items():
            self._files.write(f"{folder}/{name}", data)
        for name in self._files.names(folder):
            if name.endswith(_FORMATS) and name not in rendered:
                self._files.delete(f"{folder}/{name}")

    def days(self) -> set[str]:
        return {name.partition("/")[0] for name in self._files.names("reports")}

    def location(self, day: date, name: str = "") -> str:
        return self._files.location(f"reports/{day}/{name}")
