"""Answers from a released version. A pair is read once and held in memory, until another version is live."""

import bz2
import gzip
import threading
from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl

from tldr_assets.briefing.embed import Encoder
from tldr_assets.errors import NotFoundError
from tldr_assets.gaps.finding import TitleIndex, tailor
from tldr_assets.project.folder import Project
from tldr_assets.project.releases import open_releases
from tldr_assets.settings.readers import Reader
from tldr_assets.stores.files import LocalFiles
from tldr_assets.stores.releases.publishing import Releases
from tldr_assets.stores.releases.store import Version
from tldr_assets.tables.gaps import GAPS, LANGUAGE, LANGUAGE_PAIR, NORMALIZED_RANK, WIKIPEDIA_ARTICLE

T = TypeVar("T")

_MORE_LIKE = 10
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {".bz2": bz2.compress, ".gz": gzip.compress}


class NoRankingError(NotFoundError):
    """The release has no such pair, or there is no release."""


class Ranking:
    """One pair's missing articles: `wikidata_id, title, sitelink_count, normalized_rank`."""

    def __init__(self, articles: pl.DataFrame) -> None:
        self.by_rank = articles.sort("normalized_rank", "wikidata_id", descending=[True, False]).rechunk()
        self._tailored = lru_cache(64)(lambda requests, encoder: tailor(self.by_rank, self._index, requests, encoder))

    @cached_property
    def by_sitelinks(self) -> pl.DataFrame:
        return self.by_rank.sort("sitelink_count", descending=True, maintain_order=True)

    def like(self, title: str) -> pl.DataFrame:
        """By rank."""
        return self.by_rank[self._index.like(title).sort()]

    def for_reader(self, reader: Reader, encoder: Encoder) -> pl.DataFrame:
        return self._tailored(reader.requests, cast(Hashable, encoder))

    @cached_property
    def _index(self) -> TitleIndex:
        return TitleIndex(self.by_rank["title"])


class Articles:
    """One language's articles, in order of item."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self.rows = rows.rechunk()
        self._items = self.rows["wikidata_id"].to_numpy()

    def item_of(self, title: str) -> int | None:
        """As on the wiki, an underscore is a space and the first letter may be in either case."""
        title = title.replace("_", " ").strip()
        for spelling in (title, title[:1].upper() + title[1:]):
            at = np.searchsorted(self._by_title[0], pl.Series([spelling]).hash().to_numpy()[0])
            if at < len(self._items) and self.rows["title"][row := int(self._by_title[1][at])] == spelling:
                return int(self._items[row])
        return None

    def title_of(self, item: int) -> str | None:
        at = int(np.searchsorted(self._items, np.int32(item)))
        return self.rows["title"][at] if at < len(self._items) and self._items[at] == item else None

    @cached_property
    def _by_title(self) -> tuple[Any, Any]:
        hashes = self.rows["title"].hash().to_numpy()
        return hashes[order := np.argsort(hashes)], order


class Recommendations:
    """One version. Threads may share it."""

    def __init__(self, releases: Releases, version: Version) -> None:
        self.version, self._releases = version, releases
        self._ids: dict[str, int] = dict(releases.read(version, LANGUAGE, columns=["code", "id"]).iter_rows())
        codes = pl.col("source_id", "target_id").replace_strict({id: code for code, id in self._ids.items()})
        pairs = releases.read(version, LANGUAGE_PAIR).with_columns(codes)
        self.pairs = pairs.rename({"source_id": "source", "target_id": "target"}).sort("target", "source")
        self._known = self.pairs.select("source", "target").rows()
        self._held: dict[Hashable, object] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def has(self, source: str, target: str) -> bool:
        return (source, target) in self._known

    def ranking(self, source: str, target: str) -> Ranking:
        if not self.has(source, target):
            raise self._no_ranking(f"{source} to {target}")

        def read() -> Ranking:
            pair = {"target_id": self._ids[target], "source_id": self._ids[source]}
            ranks = self._releases.read(
                self.version, NORMALIZED_RANK, where=pair, columns=["wikidata_id", "normalized_rank"]
            )
            return Ranking(self._articles(source).rows.join(ranks, on="wikidata_id"))

        return self._once((source, target), read)

    def more_like(self, target: str, seed: str) -> pl.DataFrame:
        """Missing articles like one that the target has, each with the `source_language` that ranks it best."""
        if not (sources := [source for source, to in self._known if to == target]):
            raise self._no_ranking(target)
        item = self._item(target, seed)
        alike = pl.concat(
            self.ranking(source, target)
            .like(self._articles(source).title_of(item) or seed)
            .head(_MORE_LIKE)
            .with_columns(source_language=pl.lit(source))
            for source in sources
        )
        if alike.is_empty():
            raise NotFoundError(f"No missing article is like “{seed}”")
        best_first = alike.sort("normalized_rank", descending=True, maintain_order=True)
        return best_first.unique("wikidata_id", keep="first", maintain_order=True).head(_MORE_LIKE)

    def to_translate(self, source: str, target: str, seed: str | None = None) -> pl.DataFrame:
        """Those that most Wikipedias have come first. The seed is an article of the source."""
        ranking = self.ranking(source, target)
        if not seed:
            return ranking.by_sitelinks
        item = self._item(source, seed)
        alike = ranking.like(seed).filter(pl.col("wikidata_id") != item)
        return alike.sort("sitelink_count", descending=True, maintain_order=True)

    def _item(self, code: str, title: str) -> int:
        if (item := self._articles(code).item_of(title)) is None:
            raise NotFoundError(f"The {code} Wikipedia has no article “{title}”")
        return item

    def _articles(self, code: str) -> Articles:
        where, columns = {"language_id": self._ids[code]}, ["wikidata_id", "title", "sitelink_count"]
        return self._once(
            code, lambda: Articles(self._releases.read(self.version, WIKIPEDIA_ARTICLE, where=where, columns=columns))
        )

    def _once(self, key: Hashable, read: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._held:
                self._held[key] = read()
        return cast(T, self._held[key])

    def _no_ranking(self, wanted: str) -> NoRankingError:
        pairs = ", ".join(f"{source} to {target}" for source, target in self._known)
        return NoRankingError(f"There is no ranking for {wanted}. The pairs are: {pairs}.")


class Recommender:
    """Follows the live version, through releases and rollbacks. Threads may share it."""

    def __init__(self, project: Project) -> None:
        self._open_releases = lru_cache(1)(lambda: open_releases(project))
        self._open_version = lru_cache(1)(lambda version: Recommendations(self._open_releases(), version))

    def answer(self, ask: Callable[[Recommendations], T]) -> T:
        """What `ask` makes of one whole version."""
        releases = self._open_releases()
        try:
            return releases.with_live(GAPS, lambda version: ask(self._open_version(version)))
        except NotFoundError:
            if releases.live(GAPS):
                raise
            raise NoRankingError(
                "No pair has been ranked yet: run `tldr-assets gaps SOURCE TARGET --sitelinks FILE --pageviews FILE`."
            ) from None


def write_tsv(articles: pl.DataFrame, path: Path) -> None:
    """Whole or not at all, and compressed if its name says so."""
    rows = articles.select("Q" + pl.col("wikidata_id").cast(pl.String), "normalized_rank")
    rows.columns = ["wikidata_id", "normalized_rank"]
    text = rows.write_csv(separator="\t", float_scientific=False).encode()
    LocalFiles(path.parent).write(path.name, _COMPRESSORS.get(path.suffix.lower(), bytes)(text))
