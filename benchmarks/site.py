"""The site over generated articles: its pages against a p95 of 150 ms, and its map in Chromium against 3 s.

The real `serve` command answers, over loopback. There are 1,000 articles and 20 readers a day; a report has 12 entries
and 20 headlines. The first request of each kind, which waits for its index, is timed apart.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from benchmarks.harness.graph import graph_days
from benchmarks.harness.measuring import Site, seconds, serving
from benchmarks.harness.projects import ask, store
from benchmarks.harness.searchable import random, store_day, words
from tldr_assets.briefing.report.document import Entry, Funnel, Outlet, Report, Section
from tldr_assets.delivery.render import report_table
from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project

PAGE_LIMIT_MS, MAP_LIMIT_MS = 150, 3000
A_DAY, TOPICS, ASKED = 1000, 20, 60
READERS = [f"reader-{number}" for number in range(20)]
TOPIC_CENTRES = random.normal(0, 3, (TOPICS, 3))

TURN_THE_MAP = """async canvas => {
    const began = performance.now();
    for (let frame = 0; frame < 60; frame++) {
        canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
        await new Promise(requestAnimationFrame);
    }
    return 60_000 / (performance.now() - began);
}"""


def report_of(reader: str, day: date) -> Report:
    def entry(rank: int) -> Entry:
        key, outlets = f"{day}-{rank:06}", (Outlet("Outlet", "https://news.example/"),) * 3
        return Entry(
            rank, key, key, "new", "A headline " * 4, True, ("A sentence. " * 12,) * 3, (), "Why", outlets, None
        )

    entries = [tuple(map(entry, range(at * 8, at * 8 + 8))) for at in range(4)]
    sections = tuple(Section(f"Request {at}", "Text", some[:3], some[3:], 0, ()) for at, some in enumerate(entries))
    return Report(reader, day, "UTC", Funnel(A_DAY, A_DAY, 32, 0), (), (), sections, (), ())


def generate(home: Path, days: list[date]) -> None:
    create_project(home)
    ask(home, [{"name": name, "requests": ["News of the day."]} for name in READERS])
    project = Project(home)
    dimensions = project.encoder.encode(["any text"]).shape[1]
    for day, nodes, edges in graph_days(days, A_DAY):
        store_day(project, day, A_DAY, dimensions)
        topics = random.integers(TOPICS, size=A_DAY)
        articles = pl.DataFrame({"day": day, "content_id": [f"{day}-{number:06}" for number in range(A_DAY)]})
        places = pl.DataFrame(TOPIC_CENTRES[topics] + random.normal(size=(A_DAY, 3)), ["x", "y", "z"])
        tables = {
            "graph_nodes": nodes,
            "graph_edges": edges,
            "report": report_table(report_of(reader, day) for reader in READERS),
            "umap_coords": articles.hstack(places).with_columns(map_version=pl.lit("1")),
            "content_topics": articles.with_columns(
                topic="Topic " + pl.Series(topics).cast(pl.String), assigned_by=pl.lit("source"), similarity=None
            ),
        }
        store(project, day, tables)


def time_pages(site: Site, days: list[date]) -> None:
    pages: dict[str, Callable[[], str]] = {
        "name": lambda: "/names/" + quote(f"name/name {int(300 ** random.random())}"),
        "search": lambda: "/search?q=" + "+".join(words(6)),
        "report": lambda: f"/reports/{days[random.integers(len(days))]}?reader={random.choice(READERS)}",
        "edition": lambda: f"/?reader={random.choice(READERS)}",
    }
    for name, path in pages.items():
        first, *times = (1000 * seconds(partial(site.fetch, path())) for _ in range(ASKED + 1))
        median, p95 = np.percentile(times, [50, 95])
        figures = f"first {first:6.0f} ms, median {median:5.1f} ms, p95 {p95:5.1f} ms"
        print(f"{name:8} {figures}: {p95 / PAGE_LIMIT_MS:.2f} of the limit")


def time_map(address: str, points: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        canvas = page.locator(f"canvas[data-drawn='{points}']")
        for which in ("first", "again"):
            took = 1000 * seconds(lambda: (page.goto(f"{address}map"), canvas.wait_for()))
            print(f"map      {which} {took:6.0f} ms until every point is drawn: {took / MAP_LIMIT_MS:.2f} of the limit")
        print(f"map      turns at {canvas.evaluate(TURN_THE_MAP):.0f} frames a second, without a GPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    days = [date(2025, 1, 1) + timedelta(at) for at in range(max(1, parser.parse_args().size // A_DAY))]
    with tempfile.TemporaryDirectory() as home:
        generate(Path(home), days)
        print(f"{len(days) * A_DAY:,} articles on {len(days):,} days")
        with serving(Path(home)) as site:
            time_pages(site, days)
            time_map(site.address, len(days) * A_DAY)


if __name__ == "__main__":
    main()
