"""The dumps that one build reads."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING

from tldr_assets.digest import digest
from tldr_assets.errors import InputError
from tldr_assets.project.folder import Project
from tldr_assets.stores.s3 import open_s3_client

if TYPE_CHECKING:
    from tldr_assets.sources.wikimedia.dumps import Dump


@dataclass(frozen=True)
class Dumps:
    day: date
    sitelinks: "Dump"
    pageviews: tuple["Dump", ...]

    @property
    def stamp(self) -> str:
        return digest(self.sitelinks.stamp, *sorted(dump.stamp for dump in self.pageviews))


def find_dumps(project: Project, sitelinks: str | None = None, pageviews: Sequence[str] = ()) -> Dumps:
    """Those given, else those in the settings. They are dated by the latest date in their names."""
    from tldr_assets.sources.wikimedia.dumps import DumpFinder, months_before

    settings, stores = project.settings.gaps, project.settings.stores
    sitelinks, pageviews = sitelinks or settings.sitelinks, pageviews or settings.pageviews
    if not (sitelinks and pageviews):
        lacking = "pageviews" if sitelinks else "sitelinks"
        raise InputError(f"There is no dump of {lacking}: give --{lacking}, or set `{lacking}` under `gaps`")
    connect = cache(partial(open_s3_client, os.environ, stores.s3_endpoint, stores.s3_region))
    finder = DumpFinder(project.home, project.data / "downloads", project.settings.fetching, connect)
    links = max(finder.find(sitelinks), key=lambda dump: (dump.named_day or dump.modified, dump.name))
    day = links.named_day or links.modified
    places = (place for location in pageviews for place in months_before(location, day, settings.months))
    views = {dump.stamp: dump for place in places for dump in finder.find(place) if dump.stamp != links.stamp}
    if not views:
        raise InputError(f"{links.name} is given as both the sitelinks and the pageviews")
    return Dumps(max([day, *(dump.named_day or day for dump in views.values())]), links, tuple(views.values()))
