"""Projects made ready for a measurement. Each is a function that fills a folder, and runs once for each size."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.harness import generated
from benchmarks.harness.generated import DUMP_DAY, PAIR, WIKIS
from benchmarks.harness.graph import graph_days
from benchmarks.harness.measuring import COMMAND, run
from benchmarks.harness.outside import feed_links, outside_world
from tldr_assets.briefing.search_index import index_articles
from tldr_assets.gaps.example import generate_wikis
from tldr_assets.pipeline.gaps import DUMP_DATES, PAIRS
from tldr_assets.pipeline.instance import launching
from tldr_assets.project.create import create_project, prepare_instance
from tldr_assets.project.evaluation import Key, add_keys
from tldr_assets.project.folder import Project
from tldr_assets.project.gaps.example import write_dumps
from tldr_assets.sources.landing import LANDED_SCHEMA
from tldr_assets.stores.formats import read_frame
from tldr_assets.tables import table_named

ARTICLES, REQUESTS, SHORT_DAY = 1000, 100, 15
# The latest day of every project. Dagster's calendar runs to today, so a fixed date would cost more every year.
DAY = datetime.now(UTC).date() - timedelta(1)

_COPIED = (
    *("content", "embeddings", "terms", "mentions", "content_topics", "topic_metrics", "umap_coords"),
    *("requests", "matches", "stories", "report_entries", "report"),
)

Preparation = Callable[["Workshop", Path, int], None]


@dataclass(frozen=True)
class Workshop:
    folder: Path
    outside: str  # the address of `outside_world`
    scale: float

    def scaled(self, count: float) -> int:
        return max(1, round(count * self.scale))

    def place(self, prepare: Preparation, size: int) -> Path:
        return self.folder / f"{prepare.__name__}-{size}"

    def shared(self, prepare: Preparation, size: int) -> Path:
        """To be read, and never changed."""
        if not (home := self.place(prepare, size)).exists():
            try:
                prepare(self, home, size)
            except BaseException:
                shutil.rmtree(home, ignore_errors=True)
                raise
        return home

    def copy(self, prepare: Preparation, size: int, home: Path) -> Path:
        return shutil.copytree(self.shared(prepare, size), home)


@contextmanager
def workshop(scale: float = 1, delay: float = 0) -> Iterator[Workshop]:
    # Projects are filled from this process too, and these could name someone's real stores.
    for name in [name for name in os.environ if name.startswith("TLDR_ASSETS_")]:
        del os.environ[name]
    with TemporaryDirectory() as folder, outside_world(delay) as address:
        yield Workshop(Path(folder), address, scale)


def configure(home: Path, **settings: object) -> None:
    """The map is fitted by a linear projection, which spares the set-up UMAP. Articles are placed on either alike."""
    (home / "tldr.yaml").write_text(json.dumps({"zone": "UTC", "map": {"min_articles": 10**6}} | settings))


def ask(home: Path, readers: list[generated.Row]) -> None:
    (home / "readers.yaml").write_text(json.dumps({"readers": readers}))


def drop(home: Path, days_ago: int, articles: int) -> None:
    day = DAY - timedelta(days_ago)
    generated.write_lines(home / f"data/inbox/{day}.jsonl", generated.articles(day, articles, days_ago))


def store(project: Project, day: date, tables: dict[str, pl.DataFrame]) -> None:
    for name, rows in tables.items():
        table = table_named(name)
        project.store(table.role).write(table, {day: table.conform(rows)}, {day: "generated"})


def empty(shop: Workshop, home: Path, size: int = 0) -> None:
    create_project(home)
    prepare_instance(home)
    configure(home)
    ask(home, generated.readers(shop.scaled(REQUESTS)))


def inbox(shop: Workshop, home: Path, articles: int) -> None:
    empty(shop, home)
    drop(home, 0, articles)


def day_before(shop: Workshop, home: Path, articles: int) -> None:
    empty(shop, home)
    drop(home, 1, articles)
    run(home, COMMAND, "run")


def _earlier_articles(shop: Workshop, articles: int) -> int:
    """Enough that ten usual days' worth doesn't refit the map."""
    return min(articles, shop.scaled(ARTICLES)) * 6 // 5


def new_day(shop: Workshop, home: Path, articles: int) -> None:
    """The day before is built, so the model is there and the map is fitted."""
    shop.copy(day_before, _earlier_articles(shop, articles), home)
    drop(home, 0, articles)


def built(shop: Workshop, home: Path, articles: int) -> None:
    run(shop.copy(new_day, articles, home), COMMAND, "run")


def new_day_for_requests(shop: Workshop, home: Path, requests: int) -> None:
    articles = shop.scaled(ARTICLES)
    ask(shop.copy(day_before, _earlier_articles(shop, articles), home), generated.readers(requests))
    run(home, COMMAND, "run")
    drop(home, 0, articles)


def built_for_requests(shop: Workshop, home: Path, requests: int) -> None:
    run(shop.copy(new_day_for_requests, requests, home), COMMAND, "run")


def undelivered(shop: Workshop, home: Path, readers: int) -> None:
    """Each reader's edition is due, as a file and to a webhook."""
    requests = readers * generated.REQUESTS_A_READER
    configure(shop.copy(built_for_requests, requests, home), delivery={"webhooks": {"sink": shop.outside}})
    ask(home, [reader | {"hour": 0, "webhook": "sink"} for reader in generated.readers(requests)])


def unbuilt_days(shop: Workshop, home: Path, days: int) -> None:
    """They have landed, so that Dagster's calendar reaches them."""
    empty(shop, home)
    for days_ago in range(days):
        drop(home, days_ago, SHORT_DAY)
    run(home, COMMAND, "collect")


def unmapped(shop: Workshop, home: Path, articles: int) -> None:
    configure(shop.copy(built, articles, home), map={"min_articles": 5, "max_articles": articles})


def with_keys(shop: Workshop, home: Path, articles: int) -> None:
    """One article in ten answers a request."""
    keys = [Key(request=f"r{at % shop.scaled(REQUESTS)}", article=generated.link(at)) for at in range(articles // 10)]
    add_keys(Project(shop.copy(built, articles, home)), keys)


def with_step(shop: Workshop, home: Path, articles: int) -> None:
    example = shutil.copy(
        Path(__file__).parents[2] / "examples/workflows/unusual_counts.py", shop.copy(built, articles, home)
    )
    configure(home, workflows=[{"name": "alerts", "code": Path(example).name, "input": "mentions", "look_back": True}])


def archive(shop: Workshop, home: Path, days: int) -> None:
    """Copies of a usual day, and a generated graph. Each story updates its copy of the day before."""
    empty(shop, home)
    articles = shop.scaled(ARTICLES)
    source, project = Project(shop.shared(built, articles)), Project(home)
    usual = {name: source.store(table_named(name).role).read(table_named(name), [DAY]) for name in _COPIED}
    landed = read_frame(source.lake, source.landing.segments(DAY)[0].name, LANDED_SCHEMA.names())

    def moved(rows: pl.DataFrame, day: date) -> pl.DataFrame:
        own = [pl.col(name) + f"-{day}" for name in ("content_id", "story_id", "digest", "url") if name in rows.columns]
        rows = rows.with_columns(own) if day != DAY else rows
        return rows.with_columns(day=day)

    earlier = None
    for day, nodes, edges in graph_days([DAY - timedelta(ago) for ago in reversed(range(days))], articles):
        tables = {name: moved(rows, day) for name, rows in usual.items()}
        opening = f"The toll reached {day.toordinal() % 1000} on the day. "
        tables["content"] = tables["content"].with_columns(text=opening + pl.col("text"))
        tables["search_index"] = index_articles(tables["content"], tables["embeddings"], tables["terms"])
        stories = tables["stories"].select("day", "story_id").unique(maintain_order=True)
        if earlier is not None:
            tables["story_links"] = stories.hstack(earlier).with_columns(similarity=1.0)
        earlier = stories.select(pl.all().name.prefix("earlier_"))
        project.landing.add_items(day, moved(landed, day))
        store(project, day, tables | {"graph_nodes": nodes, "graph_edges": edges})


def subscribed(shop: Workshop, home: Path, feeds: int) -> None:
    empty(shop, home)
    configure(home, feeds=feed_links(shop.outside, feeds))


def with_log(shop: Workshop, home: Path, rows: int) -> None:
    empty(shop, home)
    generated.firewall_log(rows).write_csv(home / "log.csv")
    source, destination = {"type": "fs", "input_path": "log.csv"}, {"type": "fs", "output_path": "log.parquet"}
    configure(home, workflows=[{"name": "copy", "source": source, "destination": destination}])


def with_works(shop: Workshop, home: Path, works: int) -> None:
    empty(shop, home)
    generated.write_lines(home / "works.jsonl", generated.works(works))


def researched(shop: Workshop, home: Path, works: int) -> None:
    run(shop.copy(with_works, works, home), COMMAND, "research", "--works", "works.jsonl")


def with_dumps(shop: Workshop, home: Path, items: int) -> None:
    """Their partition is known to Dagster, as it would be after the sensor's tick."""
    empty(shop, home)
    sitelinks, pageviews = write_dumps(generate_wikis(items, WIKIS), home, DUMP_DAY)
    configure(home, gaps={"pairs": [str(PAIR)], "sitelinks": sitelinks.name, "pageviews": pageviews.name})
    with launching(Project(home), "benchmark") as launcher:
        launcher.instance.add_dynamic_partitions(DUMP_DATES.name, [str(DUMP_DAY)])
        launcher.instance.add_dynamic_partitions(PAIRS.name, [str(PAIR)])


def with_gaps(shop: Workshop, home: Path, items: int) -> None:
    run(shop.copy(with_dumps, items, home), COMMAND, "gaps", PAIR.source, PAIR.target)
