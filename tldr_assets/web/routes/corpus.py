"""All the news at once: its topics, its map, and how its sources fare."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

import numpy as np
import orjson
import polars as pl
from fastapi import APIRouter, Query, Request, Response

from tldr_assets.briefing.report.compose import IS_RISING
from tldr_assets.project.reading import stored_days
from tldr_assets.sources.health import HealthLog
from tldr_assets.tables.intake import CONTENT, REFUSALS
from tldr_assets.tables.map import UMAP_COORDS
from tldr_assets.tables.topics import CONTENT_TOPICS, OTHER, TOPIC_METRICS
from tldr_assets.web.charts import each_day
from tldr_assets.web.rendering import page
from tldr_assets.web.site import Site
from tldr_assets.web.visit import Visitor

api, pages = APIRouter(tags=["Topics, map and sources"]), APIRouter()

Days = Annotated[int, Query(ge=1, le=366, description="How many days, back from the latest.")]

_TOPICS_SHOWN, _REFUSALS_SHOWN = 50, 100
_HEALTH_DAYS = 14


@dataclass(frozen=True)
class Trend:
    topic: str
    articles: int
    articles_by_day: dict[date, int]
    burst: float | None  # on the latest day
    rising: bool


@dataclass(frozen=True)
class SourceState:
    source: str
    kind: str
    status: str
    cause: str | None
    last_success: date | None
    status_by_day: dict[date, str]


@dataclass(frozen=True)
class Refusal:
    day: date
    origin: str
    place: str
    cause: str


@dataclass(frozen=True)
class Outlet:
    name: str
    articles: int
    articles_by_day: dict[date, int]


@dataclass(frozen=True)
class Health:
    day: date | None  # of the last poll
    sources: list[SourceState]
    refusals: list[Refusal]
    outlets: list[Outlet]


@api.get("/topics")
def topic_trends(visit: Visitor, days: Days = 30) -> list[Trend]:
    """Each topic's articles by day, and how unusual the latest day was; the largest first."""
    metrics = visit.site.whole(TOPIC_METRICS, "day", "topic", "articles", "originals", "burst")
    topics = (
        _latest_days(metrics, days)
        .with_columns(burst=pl.when(pl.col("day") == pl.col("day").max()).then("burst"))
        .group_by("topic")
        .agg("day", "articles", pl.col("burst").max(), rising=IS_RISING.any(), total=pl.col("articles").sum())
        .sort("total", "topic", descending=[True, False])
    )
    return [
        Trend(topic, total, dict(zip(on, articles, strict=True)), burst, rising)
        for topic, on, articles, burst, rising, total in topics.rows()
    ]


@api.get("/map")
def map_points(visit: Visitor) -> Response:
    """Every placed article, as columns: `content_id`, `x`, `y`, `z`, and `day` and `topic` as positions in the lists
    `days` and `topics`. `centre`, `axes` and `radius` frame the cloud, widest axis first."""
    site = visit.site
    points = site.derived("map", [UMAP_COORDS, CONTENT_TOPICS], lambda: _map_as_json(site))
    return Response(points, media_type="application/json")


@api.get("/sources")
def source_health(visit: Visitor) -> Health:
    """Each source at its last poll, the unwell first, what could not be read lately, and each outlet's articles."""
    project, log = visit.project, HealthLog(visit.project.lake)
    days = sorted(log.days())[-_HEALTH_DAYS:]
    polls = log.read(days).sort("day")
    latest = polls.filter(pl.col("day") == pl.col("day").max()).sort(pl.col("cause").is_null(), "source")
    history = polls["origin", "day", "status"].rows_by_key("origin")
    sources = [
        SourceState(source, kind, status, cause, last_success, dict(history[origin]))
        for origin, source, kind, status, cause, last_success in latest.drop("day").rows()
    ]
    recent = stored_days(project, REFUSALS)[-_HEALTH_DAYS:]
    refused = project.read(REFUSALS, recent, list(Refusal.__annotations__))
    refusals = [Refusal(*row) for row in refused.reverse().head(_REFUSALS_SHOWN).rows()]
    return Health(max(days, default=None), sources, refusals, _outlets(visit.site))


def _outlets(site: Site) -> list[Outlet]:
    recent = _latest_days(site.whole(CONTENT, "day", "source").drop_nulls(), _HEALTH_DAYS)
    counted = recent.group_by("source", "day").len().sort("day")
    outlets = counted.group_by("source").agg("day", "len", total=pl.col("len").sum())
    largest = outlets.sort("total", "source", descending=[True, False])
    return [Outlet(name, total, dict(zip(days, counts, strict=True))) for name, days, counts, total in largest.rows()]


def _latest_days(rows: pl.DataFrame, days: int) -> pl.DataFrame:
    return rows.filter(pl.col("day").max() - pl.col("day") < pl.duration(days=days))


@pages.get("/topics")
def topics_page(request: Request, visit: Visitor, days: Days = 30) -> Response:
    trends = topic_trends(visit, days)
    span = each_day({day for trend in trends for day in trend.articles_by_day}, days)
    shown = sorted(trends, key=lambda trend: not trend.rising)[:_TOPICS_SHOWN]
    return page(request, "topics.html", trends=shown, topics=len(trends), span=span, days=days)


@pages.get("/map")
def map_page(request: Request) -> Response:
    return page(request, "map.html")


@pages.get("/sources")
def sources_page(request: Request, visit: Visitor) -> Response:
    health = source_health(visit)
    span = each_day({day for outlet in health.outlets for day in outlet.articles_by_day}, _HEALTH_DAYS)
    return page(request, "sources.html", health=health, span=span)


def _map_as_json(site: Site) -> bytes:
    key = ["day", "content_id"]
    placed = site.whole(UMAP_COORDS, *key, "x", "y", "z", "map_version")
    # During a refit, some days are still where the last fit had them.
    placed = placed.filter(pl.col("map_version") == pl.col("map_version").last())
    topics = site.whole(CONTENT_TOPICS, *key, "topic")
    main_topic = topics.sort(pl.len().over("topic"), "topic").unique(key, keep="last")
    points = placed.join(main_topic, on=key, how="left", maintain_order="left").fill_null(OTHER)
    counts = points["topic"].value_counts()
    names = counts.sort(pl.col("topic") == OTHER, -pl.col("count").cast(pl.Int64), "topic")["topic"]
    columns = points.select(
        "content_id",
        pl.col("x", "y", "z").cast(pl.Float64).round(4),
        day=pl.col("day").rank("dense") - 1,
        topic=pl.col("topic").cast(pl.Enum(names)).to_physical(),
    )
    lists = {"days": points["day"].unique().sort().to_list(), "topics": names.to_list()}
    return orjson.dumps(columns.to_dict(as_series=False) | lists | _frame(points["x", "y", "z"].to_numpy()))


def _frame(points: np.ndarray[Any, Any]) -> dict[str, object]:
    """Principal axes, so that the flat map loses the least; and a radius that a few strays don't stretch."""
    if not len(points):
        return {"centre": [0, 0, 0], "axes": np.eye(3).tolist(), "radius": 1}
    centred = points.astype(np.float64) - (centre := points.mean(axis=0))
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors.T[::-1]
    axes *= np.sign(axes[range(3), np.abs(axes).argmax(axis=1)])[:, None]  # or a new day could mirror the map
    radius = float(np.quantile(np.linalg.norm(centred, axis=1), 0.99))
    return {"centre": centre.tolist(), "axes": axes.tolist(), "radius": radius or 1}
