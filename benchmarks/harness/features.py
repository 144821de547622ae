"""Every feature, with its usual size, the project that it starts from, and the interfaces that it has."""

import re
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import projects
from benchmarks.harness.generated import DUMP_DAY, PAIR, REQUESTS_A_READER, link
from benchmarks.harness.interfaces import Way, assets, cli, http, job, python
from benchmarks.harness.measuring import FailedError, Measured
from benchmarks.harness.projects import ARTICLES, DAY, REQUESTS, SHORT_DAY, Preparation, Workshop


@dataclass(frozen=True)
class Feature:
    """One that writes is measured on a copy of its project. `writes` and `says` show that it did its work."""

    name: str
    usual: int
    unit: str
    project: Preparation
    ways: list[Way]
    writes: str = ""  # a glob
    says: str = ""  # a regular expression
    leaves: Preparation | None = None  # what the copy has become, which then needn't be prepared

    def measure(self, way: Way, size: int, shop: Workshop) -> Measured:
        if not self.writes:
            return self._checked(way, shop.shared(self.project, size))
        with TemporaryDirectory(dir=shop.folder) as scratch:
            home = shop.copy(self.project, size, Path(scratch, "project"))
            measured = self._checked(way, home)
            if self.leaves and way.interface == "CLI" and not (place := shop.place(self.leaves, size)).exists():
                home.rename(place)
            return measured

    def _checked(self, way: Way, home: Path) -> Measured:
        started = time.time()
        measured = way.measure(home)
        if self.writes and not any(file.stat().st_mtime >= started for file in home.glob(self.writes)):
            raise FailedError(f"It didn't write {self.writes}:\n{measured.output[-2000:]}")
        if not re.search(self.says, measured.output):
            raise FailedError(f"It didn't say {self.says!r}:\n{measured.output[-2000:]}")
        return measured


def _call(module: str, function: str, arguments: str = "") -> Way:
    """Of a function that takes the project first. Its result is printed."""
    imports = "from tldr_assets.project.folder import Project; from tldr_assets.settings.readers import Request"
    return python(
        f"{imports}; from tldr_assets.project.{module} import {function}; print({function}(Project(), {arguments}))"
    )


_DEFINITIONS = "from tldr_assets.definitions import defs"
_RANGE = {"dagster/asset_partition_range_start": "$first", "dagster/asset_partition_range_end": str(DAY)}
_REPORTS = f"data/reports/{DAY}/reader0.html"
_ARCHIVE = 10, f"days of {ARTICLES:,}", projects.archive
_READER = "reader=reader0"
_RATING = {"day": str(DAY), "article": link("$round"), "kind": "useful", "request": "r0"}
_STRIKES = "Dockers strike at the port"
_WIKI = f"/{PAIR.target}.wikipedia.org/v1/article/creation"

# fmt: off
FEATURES = [
    Feature("help", 0, "", projects.empty, [cli("--help")], says="Commands:"),
    Feature("day", ARTICLES, "articles", projects.new_day, [
        cli("run"),
        job("daily_report", {"dagster/partition": str(DAY)}),
        python(f"{_DEFINITIONS}; defs.resolve_job_def('daily_report').execute_in_process(partition_key='{DAY}')"),
    ], writes=_REPORTS, leaves=projects.built),
    Feature("requests", REQUESTS, "on a usual day", projects.new_day_for_requests, [
        cli("run"),
    ], writes=_REPORTS, leaves=projects.built_for_requests),
    Feature("no-op", ARTICLES, "articles", projects.built, [
        cli("run"),
        http(("/api/rebuild", {}), "/api/rebuild?wait=10"),
    ], says='Everything is up to date|"building":false,"failure":(null|"")}$'),
    Feature("backfill", 20, f"days of {SHORT_DAY}", projects.unbuilt_days, [
        cli("run"),
        job("daily_report", _RANGE),
    ], writes=_REPORTS),
    Feature("files", 10_000, "articles", projects.inbox, [cli("collect")], writes="data/landing/days/**/*.parquet"),
    Feature("feeds", 50, "feeds", projects.subscribed, [
        cli("collect"),
        job("collect"),
    ], writes="data/landing/days/**/*.parquet"),
    Feature("map", ARTICLES, "articles", projects.unmapped, [
        cli("run --refit-map"),
        assets("map_model,umap_coords"),
    ], writes="data/tables/map_model/*"),
    Feature("deliver", REQUESTS // REQUESTS_A_READER, "readers", projects.undelivered, [
        cli("deliver"),
        job("deliver"),
    ], writes="data/editions/*/reader0.html", says="sent by webhook"),
    Feature("rate", ARTICLES, "articles", projects.built, [
        cli(f"rate {link(0)} useful --reader reader0 --request r0"),
        _call("feedback", "rate", f"'{link(0)}', 'useful', reader='reader0', request='r0'"),
        http((f"/api/ratings?{_READER}", _RATING)),
    ], writes="data/state/feedback/*"),
    Feature("evaluate", ARTICLES, "articles", projects.with_keys, [
        cli("evaluate"),
        assets("evaluation"),
        _call("evaluation", "evaluate"),
    ], says=r"(?i)ndcg|Materialized value evaluation"),
    Feature("forget", ARTICLES, "articles, refitting the map", projects.unmapped, [
        cli(f"forget {link(7)}"),
    ], writes=_REPORTS, says="Forgot 1 item"),
    Feature("own-step", ARTICLES, "articles", projects.with_step, [
        cli("run"),
        assets("alerts"),
    ], writes="data/tables/alerts/*"),
    Feature("load", *_ARCHIVE, [
        python(f"{_DEFINITIONS}; print(defs.load_asset_value('content'))", "Dagster"),
        python("import tldr_assets; print(tldr_assets.load('content'))"),
    ], says=r"shape: \([1-9]"),
    Feature("export", *_ARCHIVE, [cli("export content content.csv")], says=r"[1-9][\d,]* rows"),
    Feature("search", *_ARCHIVE, [
        cli("search dock workers walk out"),
        python("import tldr_assets; print(*tldr_assets.search('dock workers walk out')['url'])"),
        http("/api/search?q=dock+workers+walk+out+$round"),
    ], says="news.example"),
    Feature("why", *_ARCHIVE, [
        cli(f"why {link(7)} --reader reader0 --json"),
        _call("why", "explain", f"'{link(7)}', reader='reader0'"),
        http(f"/api/why?{_READER}&article={link('$round')}"),
    ], says=r"score\W+\d"),
    Feature("backtest", *_ARCHIVE, [
        cli(f"backtest '{_STRIKES}' --reader reader0 --from $first"),
        _call("backtest", "backtest", f"Request(title='New', text='{_STRIKES}'), reader='reader0', start='$first'"),
        http((f"/api/backtest?{_READER}&days=366", {"text": _STRIKES})),
    ], says="gained"),
    Feature("graph", *_ARCHIVE, [
        python("import tldr_assets; print(tldr_assets.KnowledgeGraph().neighbourhood('name/name 1'))"),
        http("/api/names/name/name%201"),
    ], says="Name 2"),
    Feature("pages", *_ARCHIVE, [
        http(f"/?{_READER}", f"/reports/{DAY}?{_READER}", "/search?q=strike", "/names", "/topics", "/sources"),
    ], says="Outlet 7"),
    Feature("api", *_ARCHIVE, [
        http(f"/api/edition?{_READER}", f"/api/reports/{DAY}?{_READER}", "/api/topics", "/api/map", "/api/sources"),
    ], says="Outlet 7"),
    Feature("workflow", 200_000, "rows", projects.with_log, [
        cli("workflow run copy"),
        python(
            "from tldr_assets import Workflow; Workflow('copy', {'type': 'fs', 'input_path': 'log.csv'}, "
            "{'type': 'fs', 'output_path': 'log.parquet'}).run_workflow()"
        ),
    ], writes="log.parquet"),
    Feature("research", 10_000, "works", projects.with_works, [
        cli("research --works works.jsonl"),
    ], writes="data/research/landscape.html", leaves=projects.researched),
    Feature("research-again", 10_000, "works", projects.researched, [
        cli("research"),
        job("build_research"),
    ], writes="data/research/landscape.html"),
    Feature("research-site", 10_000, "works", projects.researched, [
        http("/research", "/api/research/country_collaborations"),
    ], says='"DE"'),
    Feature("gaps", 100_000, "items", projects.with_dumps, [
        cli(f"gaps {PAIR.source} {PAIR.target}"),
        job("build_gaps", {"dagster/partition/dump": str(DUMP_DAY), "dagster/partition/pair": str(PAIR)}),
    ], writes="data/**/gaps/**/normalized_rank*", leaves=projects.with_gaps),
    Feature("gaps-site", 100_000, "items", projects.with_gaps, [
        http(f"/api/gaps/{PAIR.source}/{PAIR.target}?offset=$round", f"{_WIKI}/translation/{PAIR.source}"),
    ], says="wikidata_id"),
]
# fmt: on
