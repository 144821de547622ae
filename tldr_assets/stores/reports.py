"""The files that people read."""

from collections.abc import Mapping
from datetime import date

from tldr_assets.stores.files import Files
from tldr_assets.stores.parquet import ParquetStore
from tldr_assets.tables.report import REPORT

_FORMATS = (".html", ".md", ".json")


class ReportFolder:
    """A day's reports are `reports/DAY/READER.html`, `.md` and `.json`."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def replace(self, day: date, rendered: Mapping[str, bytes]) -> None:
        """The day of the table `report` vouches for these files, so it is stale until the caller has written it."""
        folder = f"reports/{day}"
        spent = [name for name in self._files.names(folder) if name.endswith(_FORMATS) and name not in rendered]
        if rendered or spent:
            ParquetStore(self._files).doubt(REPORT, day)
        self._files.each(lambda name: self._files.write(f"{folder}/{name}", rendered[name]), rendered)
        self._files.each(lambda name: self._files.delete(f"{folder}/{name}"), spent)

    def days(self) -> set[str]:
        return set(self._files.folders("reports"))

    def location(self, day: date, name: str = "") -> str:
        return self._files.location(f"reports/{day}/{name}")
