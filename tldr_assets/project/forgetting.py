"""Withdrawing items that should never have landed."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from tldr_assets.briefing.embed import to_matrix
from tldr_assets.digest import digest
from tldr_assets.errors import NotFoundError
from tldr_assets.project.adding import spell_path
from tldr_assets.project.citations import plain
from tldr_assets.project.fingerprints import EMPTY, window
from tldr_assets.project.folder import Project
from tldr_assets.project.own_steps import erase_own_days
from tldr_assets.settings.feeds import FeedSource
from tldr_assets.sources import dead_letters
from tldr_assets.sources.feeds.memory import read_memories, write_memories
from tldr_assets.sources.folders import INBOX
from tldr_assets.sources.identity import canonical_url
from tldr_assets.sources.landing import Segment
from tldr_assets.sources.ledger import read_ledger, write_ledger
from tldr_assets.sources.records import Refusal
from tldr_assets.sources.withdrawal import Forgotten, ForgottenList, link_mark, refusal_mark, withdraw
from tldr_assets.stores.formats import read_frame
from tldr_assets.stores.tables import UNDATED
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.map import MAP_MODEL, UMAP_COORDS

_COLUMNS = ["day", "content_id", "title", "url", "source", "origin", "item", "version"]
_SAME_VECTOR = 0.95  # one text's vectors from a CPU and from a GPU are this near; a needless refit does no harm
_TELLING_CHARS = 40  # a shorter text may be in another item by chance


@dataclass
class Selection:
    """What a target names."""

    name: str  # as it may be shown and stored: a feed's URL can hold a token
    rows: pl.DataFrame  # landed versions
    whole_items: list[int]  # those that have no other version
    refusals: dict[Segment, list[Refusal]]
    origins: list[str]
    link: str | None = None
    goes_on: bool = False  # it is a feed, a folder or an outlet, whose later items will still be collected

    @property
    def items(self) -> int:
        return self.rows["item"].n_unique()

    @property
    def days(self) -> list[date]:
        return sorted({*self.rows["day"], *(segment.day for segment in self.refusals)})


def select(project: Project, target: str) -> Selection:
    """The first of these that has items: a feed, a file or folder, an article's link, an outlet, a `content_id`."""
    segments, name = project.landing.segments(), _shown(project, target)
    read = (read_frame(project.lake, each.name, _COLUMNS) for each in segments if each.kind == "items")
    frames = [frame for frame in read if frame is not None]
    listed = {each: project.landing.refusals_in(each) for each in segments if each.kind == "refused"}
    refused = {segment: refusals for segment, refusals in listed.items() if refusals}
    landed = pl.concat(frames) if frames else pl.DataFrame(schema=dict.fromkeys(_COLUMNS, pl.String))
    ledger = read_ledger(project.lake)
    known = {*landed["origin"].unique(), *(refusals[0].origin for refusals in refused.values()), *ledger}

    places = _places(project, target)
    origins = next(
        filter(None, ([at for at in sorted(known) if f"{at}/".startswith(f"{place}/")] for place in places)), []
    )
    origins += [former for origin in origins if origin in ledger for former in ledger[origin]["former_origins"]]
    rows, link = landed.filter(pl.col("origin").is_in(origins)), None
    refusals = {segment: each for segment, each in refused.items() if each[0].origin in origins}
    goes_on = bool(origins) and (origins[0] not in places or origins[0].startswith("feed:"))
    if not origins:
        urls = _matching(landed["url"], lambda url: canonical_url(url) == canonical_url(target))
        outlets = _matching(landed["source"], lambda source: source.casefold() == target.strip().casefold())
        link, goes_on = target if urls else None, bool(outlets) and not urls
        chosen = (
            pl.col("url").is_in(urls) if urls else pl.col("source").is_in(outlets) | (pl.col("content_id") == target)
        )
        rows = landed.filter(chosen.any().over("item"))
    refusals = _refused_copies(project, rows, refused) | refusals
    if rows.is_empty() and not refusals:
        if any(entry.target == name for entry in ForgottenList(project.lake).entries):
            return Selection(name, rows, [], {}, origins)
        raise NotFoundError(f"Nothing that has landed came from a file, folder, feed, link or outlet named {name}")
    remaining = landed.join(rows, on="version", how="anti")
    whole = rows.join(remaining, on="item", how="anti")["item"].unique().sort().to_list()
    return Selection(name, rows, whole, refusals, sorted({*origins, *rows["origin"].unique()}), link, goes_on)


def forget(project: Project, selection: Selection) -> None:
    """The caller holds the `build` and `collect` locks, and then rebuilds what is stale. It can be repeated."""
    if not selection.days:
        return
    rows, versions = selection.rows, sorted(selection.rows["version"])
    ForgottenList(project.lake).add(
        Forgotten(
            target=selection.name,
            on=project.today().isoformat(),
            items=selection.items,
            versions=versions,
            whole_items=selection.whole_items,
            links=[link_mark(selection.link)] if selection.link else [],
            refusals=sorted({refusal_mark(each) for refusals in selection.refusals.values() for each in refusals}),
            traces=sorted(
                {*map(link_mark, filter(None, rows["url"])), *(digest(plain(t)) for t in rows["title"] if t)}
            ),
            origins=selection.origins,
        )
    )
    _drop_map_fitted_on(project, rows)
    erase_own_days(project, days_built_from(project, selection.days))
    # A refit places only the days that have articles, so it would leave an emptied day's points.
    landed = project.landing.days()
    if emptied := [day for day, count in rows["day"].value_counts().iter_rows() if count == landed[day].items]:
        frames = dict.fromkeys(emptied, UMAP_COORDS.empty())
        project.store(UMAP_COORDS.role).write(UMAP_COORDS, frames, dict.fromkeys(emptied, EMPTY))
    _withdraw_refusals(project, selection.refusals)
    withdraw(project.landing, versions)  # last: until then, the same target selects the same again


def days_built_from(project: Project, days: Collection[date]) -> set[date]:
    """The days, and the later ones that look back on them."""
    return {day + (day - earlier) for day in days for earlier in window(day, project.settings)}


def undo(project: Project, target: str) -> int:
    """Let the items land again from the files and feeds that still have them. Gives how many had been forgotten."""
    with project.lock("poll"), project.lock("collect"):
        forgotten = ForgottenList(project.lake)
        names = {_shown(project, target), target}
        if not (entries := [entry for entry in forgotten.entries if entry.target in names]):
            raise NotFoundError(
                f"{_shown(project, target)} is not forgotten; `tldr-assets forget --list` shows what is"
            )
        # A copy under any name may hold them by now, so every file is read again.
        write_ledger(project.lake, {at: seen | {"checksum": ""} for at, seen in read_ledger(project.lake).items()})
        origins, memories = {origin for entry in entries for origin in entry.origins}, read_memories(project.lake)
        if origins & memories.keys():
            write_memories(project.lake, {at: memory for at, memory in memories.items() if at not in origins})
        for name in names:
            forgotten.remove(name)
    return sum(entry.items for entry in entries)


def _places(project: Project, target: str) -> list[str]:
    """The origins that the target may stand for: as a feed, as typed, from here, and from the inbox."""
    feeds = [feed.origin for feed in project.settings.feeds if canonical_url(feed.url) == canonical_url(target)]
    if "://" in target:
        return [*feeds, FeedSource(url=target).origin, target.rstrip("/")]
    feeds += [feed.origin for feed in project.settings.feeds if (feed.name or "").casefold() == target.casefold()]
    path = Path(target).expanduser()
    # A file that is a link is known by its own name.
    whole = Path(spell_path(project, path.parent), path.name) if path.name not in ("", "..") else path
    spelt = [whole.as_posix(), spell_path(project, path), path.as_posix(), f"{INBOX}/{path.as_posix()}"]
    real = path.resolve()
    roots = ((each.path, (project.home / Path(each.path).expanduser()).resolve()) for each in project.settings.folders)
    spelt += [
        f"{name}/{real.relative_to(root)}".removesuffix("/.") for name, root in roots if real.is_relative_to(root)
    ]
    return [*spelt, *feeds]


def _shown(project: Project, target: str) -> str:
    if not target.strip():
        raise NotFoundError("Name a file, folder, feed, link or outlet")
    if "://" not in target:
        return spell_path(project, Path(target)) if Path(target).expanduser().exists() else target
    feed = FeedSource(url=target)
    is_feed = feed.origin in read_memories(project.lake) or any(each.url == target for each in project.settings.feeds)
    return feed.origin if is_feed else target


def _matching(values: pl.Series, test: Callable[[str], bool]) -> list[str]:
    return [value for value in values.drop_nulls().unique() if test(value)]


def _refused_copies(
    project: Project, rows: pl.DataFrame, refused: dict[Segment, list[Refusal]]
) -> dict[Segment, list[Refusal]]:
    """Refusals that hold the text of one of the rows, as when it first came with a date that couldn't be read."""
    texts = set[str]()
    for day in rows["day"].unique() if refused else ():
        chosen = project.landing.read([day]).filter(pl.col("content_id").is_in(rows["content_id"].implode()))
        texts.update(text for text in chosen["text"] if len(text or "") >= _TELLING_CHARS)
    as_json = (json.dumps(text, ensure_ascii=escaped)[1:-1] for text in texts for escaped in (True, False))
    forms = {*texts, *as_json}
    found = {
        at: [each for each in refusals if any(form in each.raw for form in forms)] for at, refusals in refused.items()
    }
    return {segment: refusals for segment, refusals in found.items() if refusals}


def _withdraw_refusals(project: Project, chosen: dict[Segment, list[Refusal]]) -> None:
    everyone = [each for refusals in chosen.values() for each in refusals]
    dead_letters.remove(project.lake, everyone)
    ledger, gone = read_ledger(project.lake), {(each.origin, each.place) for each in everyone}
    for origin, seen in ledger.items():
        seen["refused"] = [fault for fault in seen["refused"] if (origin, fault[0]) not in gone]
    write_ledger(project.lake, ledger)
    for segment, refusals in chosen.items():
        if others := [each for each in project.landing.refusals_in(segment) if each not in refusals]:
            project.landing.add_refusals(segment.day, others[0].origin, others)
        project.lake.delete(segment.name)


def _drop_map_fitted_on(project: Project, rows: pl.DataFrame) -> None:
    """A map whose anchors hold one of the articles' vectors is emptied, so that the next build fits it again."""
    store = project.store(MAP_MODEL.role)
    if rows.is_empty() or (model := store.read(MAP_MODEL, [UNDATED])).is_empty():
        return
    if model["method"][0] == "umap":
        embedded = project.read(EMBEDDINGS, rows["day"].unique().to_list())
        anchors = to_matrix(model["vector"])
        parts = (
            to_matrix(part["vector"]) for part in embedded.join(rows, on="content_id", how="semi").iter_slices(500)
        )
        if not any(part.shape[1] != anchors.shape[1] or (part @ anchors.T).max() > _SAME_VECTOR for part in parts):
            return
    store.write(MAP_MODEL, {UNDATED: MAP_MODEL.empty()}, {UNDATED: EMPTY})
