"""The landscape page of the live release."""

from tldr_assets.project.folder import Project
from tldr_assets.project.releases import open_releases
from tldr_assets.stores.formats import read_document, write_document
from tldr_assets.stores.releases.publishing import Releases
from tldr_assets.stores.releases.store import Version
from tldr_assets.tables.research import RESEARCH
from tldr_assets.tables.works import WORKS

PAGE = "research/landscape.html"
_DRAWN = "research/landscape.json"


def landscape_page(project: Project) -> str | None:
    """None before the first release. After a rollback it is drawn again, in memory."""
    releases = open_releases(project)
    if not (live := releases.live(RESEARCH)):
        return None
    if (read_document(project.lake, _DRAWN) or {}).get("stamp") == live.stamp and (page := project.lake.read(PAGE)):
        return page.decode()
    return releases.with_live(RESEARCH, lambda version: _draw(project, releases, version))


def store_page(project: Project) -> str:
    """Draw it into the lake, and say where it is."""
    releases = open_releases(project)
    live, page = releases.with_live(RESEARCH, lambda version: (version, _draw(project, releases, version)))
    project.lake.delete(_DRAWN)
    project.lake.write(PAGE, page.encode())
    write_document(project.lake, _DRAWN, {"stamp": live.stamp})
    return project.lake.location(PAGE)


def _draw(project: Project, releases: Releases, version: Version) -> str:
    from tldr_assets.delivery.landscape_page import render_landscape
    from tldr_assets.landscape.research.overview import SHOWN_TABLES, survey

    without_text = [name for name in WORKS.schema if name != "abstract"]
    frames = {
        each: releases.read(version, each, columns=without_text if each is WORKS else None) for each in SHOWN_TABLES
    }
    return render_landscape(survey(frames), version.day)
