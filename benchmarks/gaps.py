"""Missing articles on generated Wikipedias: memory from dumps to a release, the API's latency, and PySpark's time.

For the comparison, `--spark-python` names an interpreter that has pyspark and numpy, with Java 17 on the PATH.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl

from benchmarks.harness.generated import DUMP_DAY, PAIR, WIKIS
from benchmarks.harness.measuring import COMMAND, run, seconds, serving
from tldr_assets.gaps.example import generate_wikis
from tldr_assets.gaps.features import pair_features
from tldr_assets.gaps.model import score_missing, spearman, train
from tldr_assets.gaps.views import count_views
from tldr_assets.project.create import create_project
from tldr_assets.project.gaps.example import write_dumps


def build(size: int, home: Path) -> dict[str, list[str]]:
    """Gives titles to use as seeds, by wiki."""
    create_project(home)
    pages = generate_wikis(size, WIKIS)
    sitelinks, pageviews = write_dumps(pages, home, DUMP_DAY)
    codes, links = (PAIR.source, PAIR.target), pages.height
    seeds = {code: pages.filter(wiki=code)["title"].sample(100, seed=0).to_list() for code in codes}
    del pages
    built = run(home, COMMAND, "gaps", *codes, "--sitelinks", sitelinks, "--pageviews", pageviews, "--limit", 0)
    figures = f"{built.seconds:.0f} s, {built.megabytes / 1000:.2f} GB"
    print(f"{size:,} items, {links:,} sitelinks, {len(WIKIS)} wikis, dumps to release: {figures}")
    return seeds


def time_api(home: Path, seeds: dict[str, list[str]]) -> None:
    base = f"/{PAIR.target}.wikipedia.org/v1/article/creation"
    routes = {
        "ranked list": [f"/api/gaps/{PAIR.source}/{PAIR.target}?offset={page * 50}" for page in range(100)],
        "translation": [f"{base}/translation/{PAIR.source}?count={count + 1}" for count in range(100)],
        "translation with a seed": [f"{base}/translation/{PAIR.source}/{quote(seed)}" for seed in seeds[PAIR.source]],
        "morelike": [f"{base}/morelike/{quote(seed)}" for seed in seeds[PAIR.target]],
    }
    with serving(home) as site:
        for name, paths in routes.items():
            first, *times = (1000 * seconds(partial(site.fetch, path)) for path in paths)
            print(f"{name}: p95 {np.percentile(times, 95):.1f} ms (the first, which loads it: {first:.0f} ms)")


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
    for name, took, file in (("tldr-assets", ours, "ours.parquet"), ("PySpark", theirs, "scores/*.parquet")):
        scores = pl.read_parquet(folder / file).select(item=pl.nth(0), score=pl.nth(1))
        judged = scores.join(pages.filter(hide), on="item")
        quality = spearman(judged["score"].to_numpy(), judged["views"].to_numpy())
        print(f"{name}: {took:.2f} s for {scores.height:,} scores, Spearman {quality:.3f} on hidden articles")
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
