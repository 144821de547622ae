"""The steps from one date's dumps to a pair's scores, and what each leaves in the lake under `cache/gaps/DAY/`.

A step's folder is named after all that went into it, so pairs share what has been read, and a step never finds
something that was made from other dumps.
"""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any, NoReturn

import polars as pl

from tldr_assets.digest import digest
from tldr_assets.errors import InputError, ModelError, StoreError
from tldr_assets.gaps.articles import find_other_pages, only_articles, wikipedia_links
from tldr_assets.gaps.features import pair_features, require_languages
from tldr_assets.gaps.model import Model, score_missing, train
from tldr_assets.gaps.views import count_views
from tldr_assets.project.cluster.mapper import Mapper, open_mapper
from tldr_assets.project.folder import Project
from tldr_assets.project.gaps.dumps import Dumps
from tldr_assets.project.releases import open_releases
from tldr_assets.settings.gaps import Pair
from tldr_assets.sources.wikimedia.pageviews import read_pageviews
from tldr_assets.sources.wikimedia.sitelinks import read_sitelinks
from tldr_assets.stores.formats import read_document, read_frame, write_document, write_frame
from tldr_assets.tables.gaps import GAPS

_HOME = "cache/gaps"
_ROWS_PER_PART = 1_000_000
_DAYS_KEPT = 2

Facts = dict[str, Any]


def days_read(project: Project) -> list[date]:
    """The dates whose dumps are in the lake, oldest first."""
    days = (date.fromisoformat(name) for name in project.lake.folders(_HOME))
    return [day for day in days if project.lake.read(f"{_HOME}/{day}/dumps.json")]


@dataclass(frozen=True)
class Work:
    """Without `dumps`, it goes on from those that were last read for the day. Each step returns facts to show."""

    project: Project
    day: date
    pair: Pair
    dumps: Dumps | None = None

    def read_sitelinks(self) -> Facts:
        mapper = open_mapper(self.project.settings)
        if self.dumps and not self._facts(self._links):
            self._store_sitelinks(self.dumps, mapper)
        facts = self._facts(self._links) or self._missing("wiki_sitelinks")
        require_languages(self.pair, list(facts["articles"]))
        return facts | mapper.account()

    def read_pageviews(self) -> Facts:
        mapper = open_mapper(self.project.settings)
        if self.dumps:
            if not self._facts(self._views):
                self._store_pageviews(self.dumps, mapper)
            self._note(f"{self._day}/dumps", self._stamps)
        return (self._facts(self._views) or self._missing("wiki_pageviews")) | mapper.account()

    def make_features(self) -> Facts:
        views = self._frame(f"{self._views}/views", "wiki_pageviews")
        features = pair_features(views, self.pair, self.project.settings.gaps.wikis)
        write_frame(self.project.lake, f"{self._pair}/features.parquet", features)
        return {"dagster/row_count": features.height, "missing": features["label"].null_count()}

    def train(self) -> Model:
        model = train(self._frame(f"{self._pair}/features", "gap_features"))
        self._note(f"{self._pair}/model", asdict(model))
        return model

    def fault_of(self, model: Model) -> str | None:
        """Why the model's ranking may not be released."""
        if model.spearman >= (least := self.project.settings.gaps.min_spearman):
            return None
        return (
            f"The ranking for {self.pair} was not released: its model scores {model.spearman:.2f} on held-out "
            f"articles, under `gaps.min_spearman` ({least:g}). The two wikis share {model.shared:,} articles; "
            f"do the pageviews cover {self.pair.target}, and more than a few hours?"
        )

    def sound_model(self) -> Model:
        model = Model(**self._facts(f"{self._pair}/model") or self._missing("gap_model"))
        if fault := self.fault_of(model):
            raise ModelError(fault)
        return model

    def score(self) -> Facts:
        scores = score_missing(self.sound_model(), self._frame(f"{self._pair}/features", "gap_features"))
        write_frame(self.project.lake, f"{self._pair}/scores.parquet", scores)
        return {"dagster/row_count": scores.height}

    def scores(self) -> pl.DataFrame:
        return self._frame(f"{self._pair}/scores", "gap_scores")

    def titles(self) -> pl.DataFrame:
        """`wiki, wikidata_id, title, sitelink_count` for the articles of both languages."""
        ours = pl.col("wiki").is_in([self.pair.source, self.pair.target])
        titles = (
            pl.concat(part.filter(ours) for part in self._articles())
            .sort("title")
            .unique(["wiki", "item"], keep="first")
        )
        items = self._frame(f"{self._views}/views", "wiki_pageviews", ["item"])["item"]
        counts = items.rle().struct.unnest().select(item="value", sitelink_count="len")
        return titles.join(counts, on="item").rename({"item": "wikidata_id"})

    def tidy(self) -> None:
        """Remove what was made from this day's earlier dumps, and all but the latest days."""
        lake, days = self.project.lake, sorted({str(self.day), *map(str, days_read(self.project)[-_DAYS_KEPT:])})
        for name in (f"{_HOME}/{name}" for name in lake.names(_HOME)):
            replaced = name.startswith(self._day) and not name.startswith(
                (self._links, self._views, f"{self._day}/dumps")
            )
            if replaced or name.split("/")[2] not in days:
                lake.delete(name)

    def _store_sitelinks(self, dumps: Dumps, mapper: Mapper) -> None:
        first_release = not open_releases(self.project).live(GAPS)
        with tempfile.TemporaryDirectory(dir=self.project.data, prefix=".sitelinks-") as scratch:
            with dumps.sitelinks.on_disk() as path:
                chunks = map(wikipedia_links, read_sitelinks(path, allow_excerpt=first_release, mapper=mapper))
                spooled: list[Path] = []
                for part in _in_parts(chunks):
                    spooled.append(Path(scratch, f"{len(spooled)}.parquet"))
                    part.write_parquet(spooled[-1], compression="lz4")
            if not spooled:
                raise InputError(f"{dumps.sitelinks.name} has no links to Wikipedia articles")
            others, sizes = find_other_pages(pl.scan_parquet(spooled, glob=False)), []
            for number, file in enumerate(spooled):
                articles = only_articles(pl.read_parquet(file, glob=False), others)
                write_frame(self.project.lake, f"{self._links}/{number}.parquet", articles)
                sizes.append(articles["wiki"].value_counts())
        counts = dict(pl.concat(sizes).group_by("wiki").sum().sort("wiki").iter_rows())
        facts = {"dump": dumps.sitelinks.name, "dagster/row_count": sum(counts.values()), "articles": counts}
        self._note(self._links, facts | {"parts": len(spooled)})

    def _store_pageviews(self, dumps: Dumps, mapper: Mapper) -> None:
        def every_chunk() -> Iterator[pl.DataFrame]:
            for dump in dumps.pageviews:
                with dump.on_disk() as path:
                    yield from read_pageviews(path, mapper=mapper)

        views = count_views(self._articles(), every_chunk())
        write_frame(self.project.lake, f"{self._views}/views.parquet", views)
        read = views.select(views=pl.col("views").sum(), articles_read=(pl.col("views") > 0).sum()).row(0, named=True)
        self._note(self._views, {"dumps": len(dumps.pageviews), "dagster/row_count": views.height, **read})

    def _articles(self) -> Iterator[pl.DataFrame]:
        parts = (self._facts(self._links) or self._missing("wiki_sitelinks"))["parts"]
        return (self._frame(f"{self._links}/{number}", "wiki_sitelinks") for number in range(parts))

    @property
    def _day(self) -> str:
        return f"{_HOME}/{self.day}"

    @property
    def _stamps(self) -> Facts:
        if self.dumps:
            return {"sitelinks": self.dumps.sitelinks.stamp, "all": self.dumps.stamp}
        if stamps := self._facts(f"{self._day}/dumps"):
            return stamps
        raise InputError(f"The dumps of {self.day} are not in the lake, and the settings name none of that date")

    @property
    def _links(self) -> str:
        return f"{self._day}/sitelinks-{self._stamps['sitelinks']}"

    @property
    def _views(self) -> str:
        return f"{self._day}/pageviews-{self._stamps['all']}"

    @property
    def _pair(self) -> str:
        return f"{self._views}/{self.pair.source}_{self.pair.target}_{digest(self.project.settings.gaps.wikis)}"

    def _facts(self, name: str) -> Facts | None:
        return read_document(self.project.lake, f"{name}.json")

    def _note(self, name: str, facts: Facts) -> None:
        write_document(self.project.lake, f"{name}.json", facts)

    def _frame(self, name: str, asset: str, columns: list[str] | None = None) -> pl.DataFrame:
        if (frame := read_frame(self.project.lake, f"{name}.parquet", columns)) is None:
            self._missing(asset)
        return frame

    def _missing(self, asset: str) -> NoReturn:
        raise StoreError(f"{asset} has not been built from the dumps of {self.day}; materialize it first")


def _in_parts(chunks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    for chunk in chunks:
        held += [chunk] if chunk.height else []
        if sum(map(len, held)) >= _ROWS_PER_PART:
            yield pl.concat(held)
            held = []
    if held:
        yield pl.concat(held)
