"""Landing research files, and reading the corpus that a release is built from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from tldr_assets.errors import InputError, NotFoundError
from tldr_assets.project.folder import Project
from tldr_assets.sources.lander import Lander
from tldr_assets.sources.research.collection import chosen_sources, collect_research
from tldr_assets.sources.research.files import files_at, read_file
from tldr_assets.sources.research.parsing import Kind
from tldr_assets.sources.research.recent import as_article
from tldr_assets.sources.research.shelf import Haul, Shelf, Source
from tldr_assets.tables.works import RESEARCH_SOURCES

# The release's own, so that nothing lands while one is built.
LOCK = "build_research"


@dataclass
class Landed:
    sources: list[Source] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # why each file that gave nothing was refused
    missing_works: bool = False  # whether any of those was a file of works
    recent: int = 0  # papers that entered the daily report


def land_files(project: Project, paths: Mapping[Kind, Sequence[Path]]) -> Landed:
    """The files land together, each whole or not at all. One that has landed before changes nothing.

    A file of works that fails beside others leaves a note, so that the rest never pass for the whole corpus.
    """
    landed, holes = Landed(), []
    with project.lock(LOCK):
        shelf = Shelf(project.lake)
        for kind, path in ((kind, path) for kind, given in paths.items() for path in given):
            for file, name in files_at(path) or [(path, path.name)]:
                try:
                    landed.sources.append(read_file(shelf, kind, file, name))
                    shelf.sources.pop(f"unread {name}", None)
                except InputError as error:
                    landed.unread.append(str(error))
                    if kind == "works":
                        note = "could not be read; land it again, or withdraw it"
                        holes.append(Source(f"unread {name}", name, kind, whole=Haul(), note=note))
        landed.missing_works = bool(holes)
        if landed.sources:
            shelf.save(*landed.sources, *(holes if any(each.kind == "works" for each in landed.sources) else ()))
        landed.recent = sum(_land_recent(project, shelf, each) for each in landed.sources if each.kind == "works")
    return landed


def withdraw(project: Project, name: str) -> int:
    """Remove the landed files, or the folder's files, or the queries of that name, and count them."""
    with project.lock(LOCK):
        shelf = Shelf(project.lake)
        names = [source.name for source in shelf.sources.values()]
        if not (gone := [each for each in names if each == name or each.startswith(f"{name.rstrip('/')}/")]):
            raise NotFoundError(f"Nothing named {name!r} has landed. These have: {', '.join(names[:20]) or 'none'}.")
        shelf.keep_only(lambda source: source.name not in gone)
    return len(gone)


def collect_sources(project: Project) -> pl.DataFrame:
    """Fetch what the settings ask for, and give the rows of `research_sources`."""
    shelf, settings = Shelf(project.lake), project.settings
    collect_research(shelf, settings.research, settings.fetching, project.today())
    hauls = ((source, source.whole or Haul()) for source in _whole_sources(project, shelf))
    rows = [
        (at, each.name, each.kind, haul.records, haul.refused, each.note) for at, (each, haul) in enumerate(hauls, 1)
    ]
    return pl.DataFrame(rows, RESEARCH_SOURCES.schema, orient="row")


def read_landed(project: Project, kind: Kind) -> pl.DataFrame:
    shelf = Shelf(project.lake)
    return shelf.read(kind, _whole_sources(project, shelf))


def _whole_sources(project: Project, shelf: Shelf) -> list[Source]:
    sources = chosen_sources(shelf, project.settings.research)
    of_works = [source for source in sources if source.kind == "works"]
    if not of_works:
        raise InputError("There are no works yet: give `research --works FILE`, or set research.openalex.queries")
    if unfinished := [_progress(source) for source in of_works if not source.whole]:
        raise InputError(f"Nothing was published, as the corpus is incomplete. {' '.join(unfinished)}")
    return sources


def _progress(source: Source) -> str:
    haul = source.unfinished
    kept = (
        f" {haul.records:,} of {haul.expected:,} works are kept, and it resumes there." if haul and haul.records else ""
    )
    return f"{source.name}: {source.note or 'has not been collected'}.{kept}"


def _land_recent(project: Project, shelf: Shelf, source: Source) -> int:
    """Older works stay out of the daily report, so that a file of them starts no builds."""
    today = project.today()
    since = today - timedelta(project.settings.research.openalex.recent_days)
    has_words = pl.col("title").is_not_null() | pl.col("abstract").is_not_null()
    works = shelf.read("works", [source]).filter(pl.col("published_on").is_between(since, today), has_words)
    if works.is_empty():
        return 0
    with project.lock("collect"):
        lander = Lander(project.landing, datetime.now(project.zone))
        lander.land(source.name, (as_article(work, source.name, work["published_on"]) for work in works.to_dicts()))
        lander.finish()
    return lander.new
