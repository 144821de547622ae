"""Missing articles on generated Wikipedias: memory from dumps to a release, the API's latency, and PySpark's time.

Run it from the checkout: `python -m benchmarks.gaps --spark-python PYTHON`, naming an interpreter that has pyspark and
numpy, with Java 17 on the PATH. Without that option, the comparison is left out.
"""

import argparse
import http.client
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl

from tldr_assets.gaps.example import generate_wikis
from tldr_assets.gaps.features import pair_features
from tldr_assets.gaps.model import score_missing, spearman, train
from tldr_assets.gaps.views import count_views
from tldr_assets.project.create import create_project
from tldr_assets.project.gaps.example import write_dumps
from tldr_assets.settings.gaps import Pair

WIKIS = ["".join(letters) for letters in product("abcde", "abcdefghij")]
PAIR = Pair(source=WIKIS[0], target=WIKIS[11])
COMMAND = Path(sys.executable).with_name("tldr-assets")


def write_input(size: int, home: Path) -> tuple[Path, Path, int, dict[str, list[str]]]:
    pages = generate_wikis(size, WIKIS)
    seeds = {
        code: pages.filter(wiki=code)["title"].sample(100, seed=0).to_list() for code in (PAIR.source, PAIR.target)
    }
    return *write_dumps(pages, home, date(2025, 1, 1)), pages.height, seeds


def build(size: int, home: Path) -> dict[str, list[str]]:
    create_project(home)
    # In a process of its own, or the command would inherit the generator's peak memory.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        sitelinks, pageviews, links, seeds = pool.submit(write_input, size, home).result()
    arguments = ["gaps", PAIR.source, PAIR.target, "--sitelinks", sitelinks, "--pageviews", pageviews, "--limit", "0"]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen([COMMAND, "--home", home, *arguments]).pid, 0)
    assert status == 0
    seconds, peak = time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9
    print(f"{size:,} items, {links:,} sitelinks, {len(WIKIS)} wikis, dumps to release: {seconds:.0f} s, {peak:.2f} GB")
    return seeds


def time_api(home: Path, seeds: dict[str, list[str]]) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    base = f"/{PAIR.target}.wikipedia.org/v1/article/creation"
    routes = {
        "ranked list": [f"/api/gaps/{PAIR.source}/{PAIR.target}?offset={page * 50}" for page in range(100)],
        "translation": [f"{base}/translation/{PAIR.source}?count={count + 1}" for count in range(100)],
        "translation with a seed": [f"{base}/translation/{PAIR.source}/{quote(seed)}" for seed in seeds[PAIR.source]],
        "morelike": [f"{base}/morelike/{quote(seed)}" for seed in seeds[PAIR.target]],
    }
    server = subprocess.Popen([COMMAND, "--home", home, "serve", "--port", str(port)], stdout=subprocess.DEVNULL)
    client = http.client.HTTPConnection("127.0.0.1", port)

    def milliseconds(path: str) -> float:
        started = time.perf_counter()
        client.request("GET", path)
        answer = client.getresponse()
        assert answer.read() and answer.status == 200, (path, answer.status)
        return 1000 * (time.perf_counter() - started)

    try:
        while server.poll() is None and not client.sock:
            try:
                client.connect()
            except ConnectionRefusedError:
                time.sleep(0.1)
        for name, paths in routes.items():
            first, *times = map(milliseconds, paths)
            print(f"{name}: p95 {np.percentile(times, 95):.1f} ms (the first, which loads it: {first:.0f} ms)")
    finally:
        server.terminate()
        server.wait()


def compare(size: int, folder: Path, python: str) -> None:
    """Both go from the same Parquet files to stored scores. A fifth of the target is hidden, to judge those by."""
    pages, hide = generate_wikis(size, WIKIS), (pl.col("wiki") == PAIR.target) & (pl.col("item").hash() % 5 == 0)
    pages.filter(~hide).drop("views").write_parquet(folder / "sitelinks.parquet")
    pages.filter(~hide, pl.col("views") > 0).drop("item").write_parquet(folder / "pageviews.parquet")

    started = time.perf_counter()
    views = count_views(
        [pl.read_parquet(folder / "sitelinks.parquet")], [pl.read_parquet(folder / "pageviews.parquet")]
    )
    features = pair_features(views, PAIR, len(WIKIS))
    score_missing(train(features), features).write_parquet(folder / "ours.parquet")
    ours = time.perf_counter() - started

    command = [python, Path(__file__).with_name("gaps_spark.py"), folder, PAIR.source, PAIR.target, *WIKIS]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": python}
    peer = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, check=False)
    if peer.returncode:
        sys.exit(peer.stderr[-2000:])
    theirs = float(peer.stdout.split()[-1])
    for name, seconds, file in (("tldr-assets", ours, "ours.parquet"), ("PySpark", theirs, "scores/*.parquet")):
        scores = pl.read_parquet(folder / file).select(item=pl.nth(0), score=pl.nth(1))
        judged = scores.join(pages.filter(hide), on="item")
        quality = spearman(judged["score"].to_numpy(), judged["views"].to_numpy())
        print(f"{name}: {seconds:.2f} s for {scores.height:,} scores, Spearman {quality:.3f} on hidden articles")
    print(f"Features, training and scoring of {size:,} items: {theirs / ours:.0f} times as fast as PySpark")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5_000_000, help="items; 0 leaves out the build and the API")
    parser.add_argument("--spark-size", type=int, default=200_000)
    parser.add_argument("--spark-python", type=lambda path: str(Path(path).absolute()))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.size:
            home = Path(scratch, "project")
            time_api(home, build(options.size, home))
        if options.spark_python:
            compare(options.spark_size, Path(scratch), options.spark_python)


if __name__ == "__main__":
    main()
