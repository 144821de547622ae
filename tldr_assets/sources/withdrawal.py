"""Taking rows out of the landing area, and keeping forgotten ones from landing again."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from tldr_assets.digest import digest
from tldr_assets.sources.articles import Article
from tldr_assets.sources.identity import Identity, canonical_url
from tldr_assets.sources.index import Index, among
from tldr_assets.sources.landing import Landing
from tldr_assets.sources.records import Refusal
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, read_frame, write_document

_FORGOTTEN = "state/forgotten"
_UNDER_WAY = "landing/withdrawing.json"


@dataclass
class Forgotten:
    """What one `forget` withdrew, as hashes: none of its text is kept."""

    target: str
    on: str
    items: int = 0
    versions: list[int] = field(default_factory=list)
    whole_items: list[int] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    traces: list[str] = field(default_factory=list)  # of links and titles, for `why`; they keep nothing out
    origins: list[str] = field(default_factory=list)  # to read again if it is undone


class ForgottenList:
    def __init__(self, files: Files) -> None:
        self._files = files
        documents = {name: read_document(files, f"{_FORGOTTEN}/{name}") for name in files.names(_FORGOTTEN)}
        self._entries = {name: Forgotten(**document) for name, document in documents.items() if document}
        self.entries = sorted(self._entries.values(), key=lambda each: (each.on, each.target))
        self._hashes = {value for each in self.entries for value in (*each.versions, *each.whole_items)}
        self._links = {link for each in self.entries for link in each.links}
        self._refusals = {mark for each in self.entries for mark in each.refusals}

    def has_article(self, article: Article, identity: Identity) -> bool:
        linked = bool(self._links) and link_mark(article.url) in self._links
        return linked or identity.version in self._hashes or identity.item in self._hashes

    def has_refusal(self, refusal: Refusal) -> bool:
        return bool(self._refusals) and refusal_mark(refusal) in self._refusals

    def add(self, entry: Forgotten) -> None:
        write_document(self._files, f"{_FORGOTTEN}/{digest(repr(entry))}.json", vars(entry))

    def remove(self, target: str) -> None:
        for name, entry in self._entries.items():
            if entry.target == target:
                self._files.delete(f"{_FORGOTTEN}/{name}")


def link_mark(url: str | None) -> str:
    return digest(canonical_url(url))


def refusal_mark(refusal: Refusal) -> str:
    return digest(refusal.raw) if refusal.raw else digest(refusal.origin, refusal.place, refusal.cause)


def withdraw(landing: Landing, versions: Collection[int]) -> None:
    """Remove landed versions. The intent is written first, so that the next collection finishes it after a kill."""
    if versions:
        finish_withdrawal(landing)
        days = Index(landing, landing.segments()).find(versions, "version")["day"].unique()
        write_document(landing.files, _UNDER_WAY, {"versions": list(versions), "days": days.to_list()})
        finish_withdrawal(landing)


def finish_withdrawal(landing: Landing) -> None:
    if intent := read_document(landing.files, _UNDER_WAY):
        for day in intent["days"]:
            _rewrite(landing, date.fromisoformat(day), intent["versions"])
        landing.files.delete(_UNDER_WAY)


def _rewrite(landing: Landing, day: date, versions: Iterable[int]) -> None:
    """The day's other rows go into one segment, with each item's revisions numbered from 1 again."""
    old = [segment for segment in landing.segments(day) if segment.kind == "items"]
    frames = [frame for segment in old if (frame := read_frame(landing.files, segment.name)) is not None]
    if not frames:
        return
    kept = pl.concat(frames).filter(~among("version", versions)).sort("first_seen_at", "revision", "version")
    kept = kept.unique("version", keep="first", maintain_order=True)
    kept = kept.with_columns(revision=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("item"))
    new = landing.add_items(day, kept) if kept.height else None
    for segment in old:
        if segment != new:
            landing.files.delete(segment.name)
