"""Landing what sources deliver: each article is known already, a revision, or a new item."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from itertools import groupby
from typing import NamedTuple

import polars as pl

from tldr_assets.digest import digest
from tldr_assets.sources.articles import Article
from tldr_assets.sources.identity import Identity, identify, revision_likeness
from tldr_assets.sources.index import Index, among
from tldr_assets.sources.landing import LANDED_SCHEMA, Landing, Segment
from tldr_assets.sources.records import Refusal
from tldr_assets.sources.withdrawal import ForgottenList
from tldr_assets.stores.formats import read_frame

BATCH_CHARS = 32_000_000
MAX_REFUSALS = 1000
_CHARS_PER_ROW = 800  # what a row costs in memory, apart from its text
# A key that is reused daily is compared on the nearest days only, and a few times, so that history costs nothing.
_NEAREST_DAYS = 2
_MAX_LOADED = 64
_MAX_RIVALS = 8
_RIVAL_FIELDS = ["origin", "day", "title", "text", "external_id", "url", "given_source", "published_at"]


@dataclass(eq=False)
class Delivery:
    """One reading of a file, or one fetch. It is complete once the lander has finished."""

    origin: str
    former_origin: str | None = None
    items: int = 0
    refused: list[Refusal] = field(default_factory=list)
    refused_on: list[date | None] = field(default_factory=list)
    last_day: date | None = None


class _Arrival(NamedTuple):
    delivery: Delivery
    article: Article
    identity: Identity


class _Item(NamedTuple):
    day: date
    revisions: int


class Lander:
    """Lands deliveries in batches of bounded size. After a kill, delivering the same again lands only the rest."""

    def __init__(self, landing: Landing, now: datetime) -> None:
        self.new = self.revised = self.forgotten = 0
        self._forgotten = ForgottenList(landing.files)
        self._landing, self._now = landing, now.astimezone(UTC)
        segments = landing.segments()
        self._index = Index(landing, segments)
        self._refused: dict[str, list[Segment]] = defaultdict(list)
        for segment in segments:
            if segment.kind == "refused":
                self._refused[segment.detail].append(segment)
        self._deliveries: list[Delivery] = []
        self._batch: list[_Arrival | tuple[Delivery, Refusal]] = []
        self._chars = 0
        # The items that earlier batches of a long delivery hold.
        self._taken = pl.Series(dtype=pl.UInt64)

    def land(self, origin: str, entries: Iterable[Article | Refusal], former_origin: str | None = None) -> Delivery:
        """The delivery's refusals replace those of its origin, and of the name that the origin had before."""
        self._deliveries.append(delivery := Delivery(origin, former_origin))
        refusals, split = 0, False
        for entry in entries:
            if isinstance(entry, Refusal):
                if not self._forgotten.has_refusal(entry) and (refusals := refusals + 1) <= MAX_REFUSALS:
                    self._batch.append((delivery, entry))
                continue
            if self._forgotten.has_article(entry, identity := identify(entry)):
                self.forgotten += 1
                continue
            self._batch.append(_Arrival(delivery, entry, identity))
            self._chars += len(entry.title) + len(entry.text) + len(entry.metadata) + _CHARS_PER_ROW
            if self._chars >= BATCH_CHARS:
                self._taken.append(pl.Series(list(self._flush()), dtype=pl.UInt64))
                split = True
        if refusals > MAX_REFUSALS:
            cause = f"{refusals - MAX_REFUSALS:,} more items were refused"
            self._batch.append((delivery, Refusal(origin, "further on", cause, items=refusals - MAX_REFUSALS)))
        if split:
            self._flush()
            self._taken = self._taken.clear()
        return delivery

    def finish(self) -> None:
        self._flush()
        newest = max((segment.day for segment in self._index.segments.values()), default=None)
        for delivery in self._deliveries:
            self._replace_refusals(delivery, newest)
        self._deliveries = []

    def _flush(self) -> set[int]:
        """Land the batch, and give the items that its last delivery holds."""
        arrivals = [each for each in self._batch if isinstance(each, _Arrival)]
        landed = self._index.find(each.identity.key for each in arrivals)
        known = landed.filter(among("version", (each.identity.version for each in arrivals)))
        item_of: dict[int, int] = dict(known.select("version", "item").iter_rows())
        fresh = [each for each in arrivals if each.identity.version not in item_of]
        rivals = self._read_rivals(landed.filter(~among("item", self._taken)), fresh)
        involved = [each.identity.item for each in fresh] + [item for same in rivals.values() for item, _ in same]
        counted = landed.filter(among("item", [*involved, *item_of.values()])).group_by("item", "day").len()
        items = {item: _Item(day, count) for item, day, count in counted.iter_rows()}

        rows: dict[date, list[tuple[object, ...]]] = defaultdict(list)
        taken: set[int] = set()
        for _, group in groupby(arrivals, key=lambda each: each.delivery):
            delivered = list(group)
            # Within one delivery, different text means different items.
            taken = {item_of.get(each.identity.version, each.identity.item) for each in delivered}
            for _, article, identity in delivered:
                if identity.version in item_of:
                    continue
                item = identity.item
                if item not in items:
                    item = _revised_item(article, rivals[identity.key], taken) or item
                day, revisions = items.get(item) or (article.day, 0)
                items[item], item_of[identity.version] = _Item(day, revisions + 1), item
                taken.add(item)
                rivals[identity.key].append((item, article if day == article.day else replace(article, day=day)))
                rows[day].append(self._row(article, identity._replace(item=item), items[item]))
                self.revised += revisions > 0
                self.new += revisions == 0

        for day, values in rows.items():
            frame = _frame(values)
            self._index.add(self._landing.add_items(day, frame), frame)
        self._index.save()
        self._place_refusals({version: items[item].day for version, item in item_of.items()})
        self._batch, self._chars = [], 0
        return taken

    def _read_rivals(self, landed: pl.DataFrame, fresh: list[_Arrival]) -> dict[int, list[tuple[int, Article]]]:
        """By key, the landed versions that the fresh articles might revise."""
        rivals: dict[int, list[tuple[int, Article]]] = defaultdict(list)
        if landed.is_empty() or not fresh:
            return rivals
        asked = {(each.identity.key, each.article.day) for each in fresh}
        distance = (pl.col("day") - pl.col("asked")).abs()
        nearest = (
            pl.DataFrame(list(asked), schema={"key": pl.UInt64, "asked": pl.Date}, orient="row")
            .join(landed.select("key", "day", "segment").unique(), on="key")
            .filter(distance.rank("dense").over("key", "asked") <= _NEAREST_DAYS)
        )
        origins = list({each.article.origin for each in fresh})
        for number, keys in nearest.group_by("segment").agg("key").sort("segment").iter_rows():
            name = self._index.segments[number].name
            if (frame := read_frame(self._landing.files, name, ["key", "item", *_RIVAL_FIELDS])) is not None:
                frame = frame.filter(among("key", keys)).sort(pl.col("origin").is_in(origins), maintain_order=True)
                for row in frame.group_by("key").tail(_MAX_LOADED).iter_rows(named=True):
                    rivals[row.pop("key")].append((row.pop("item"), Article(**row)))
        return rivals

    def _row(self, article: Article, identity: Identity, item: _Item) -> tuple[object, ...]:
        return (
            item.day, f"{identity.item:016x}", item.revisions, article.external_id, article.title, article.text,
            article.url, article.source, article.published_at, article.date_note, "\0".join(article.source_topics),
            article.metadata, article.origin, self._now, article.given_source, *identity,
        )  # fmt: skip

    def _place_refusals(self, day_of: dict[int, date]) -> None:
        """A refusal goes on the day of the good item before it or, at the top of a file, the one after it."""
        for entry in self._batch:
            delivery = entry[0]
            if isinstance(entry, _Arrival):
                delivery.last_day = day_of[entry.identity.version]
                if not delivery.items:
                    delivery.refused_on = [delivery.last_day] * len(delivery.refused)
                delivery.items += 1
            else:
                delivery.refused.append(entry[1])
                delivery.refused_on.append(delivery.last_day)

    def _replace_refusals(self, delivery: Delivery, newest: date | None) -> None:
        origins = filter(None, [delivery.origin, delivery.former_origin])
        old = [segment for origin in origins for segment in self._refused.pop(digest(origin), [])]
        by_day: dict[date, list[Refusal]] = defaultdict(list)
        for refusal, day in zip(delivery.refused, delivery.refused_on, strict=True):
            # With no good item beside it, it stays where it was first shown: later days must not change earlier ones.
            if day := day or (old[-1].day if old else newest):
                by_day[day].append(refusal)
                delivery.last_day = day
        current = [self._landing.add_refusals(day, delivery.origin, refusals) for day, refusals in by_day.items()]
        for segment in set(old) - set(current):
            self._landing.files.delete(segment.name)


def _revised_item(article: Article, rivals: list[tuple[int, Article]], taken: set[int]) -> int | None:
    free = [(item, old) for item, old in rivals[-_MAX_LOADED:] if item not in taken]
    nearest = sorted({abs(old.day - article.day) for _, old in free})[:_NEAREST_DAYS]
    free = [(item, old) for item, old in free if abs(old.day - article.day) in nearest]
    free.sort(key=lambda rival: (rival[1].origin != article.origin, abs(rival[1].day - article.day)))
    likeness, item = max(((revision_likeness(old, article), item) for item, old in free[:_MAX_RIVALS]), default=(0, 0))
    return item if likeness else None


def _frame(rows: list[tuple[object, ...]]) -> pl.DataFrame:
    # Polars builds a column of lists slowly, so topics travel as one text.
    schema = {**LANDED_SCHEMA, "source_topics": pl.String()}
    frame = pl.DataFrame(dict(zip(schema, zip(*rows, strict=True), strict=True)), schema=schema)
    return frame.with_columns(pl.col("source_topics").str.split("\0").list.filter(pl.element() != ""))
