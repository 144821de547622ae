"""How well missing articles are ranked: five-fold Spearman on real views, with each language in turn as the target.

The data is JSON lines (gzipped or not) of `qid` and `pageviews`, a mapping from language to views. In each fold the
held-out articles are removed from the target wiki, so they are ranked as any missing article is.
"""

import argparse
from pathlib import Path
from statistics import mean

import numpy as np
import orjson
import polars as pl

from tldr_assets.gaps.features import pair_features
from tldr_assets.gaps.model import score_missing, spearman, train
from tldr_assets.gaps.views import count_views
from tldr_assets.settings.gaps import GapSettings, Pair
from tldr_assets.sources.wikimedia.chunks import read_chunks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--source", default="en")
    parser.add_argument("--seed", type=int, default=0, help="for the folds")
    options = parser.parse_args()
    people = [orjson.loads(line) for chunk in read_chunks(options.data) for line in chunk.splitlines()]
    rows = [(int(p["qid"][1:]), wiki, p["qid"], views) for p in people for wiki, views in p["pageviews"].items()]
    pages = pl.DataFrame(rows, {"item": pl.Int32, "wiki": str, "title": str, "views": pl.Int64}, orient="row")
    folds = np.array_split(np.random.default_rng(options.seed).permutation(pages["item"].unique().sort()), 5)

    def views_in(wiki: str) -> pl.DataFrame:
        return pages.filter(wiki=wiki).select(pl.col("views").alias(wiki), wikidata_id="item")

    ours, baseline = [], []
    for target in sorted(set(pages["wiki"]) - {options.source}):
        pair, scored = Pair(source=options.source, target=target), []
        for fold in folds:
            known = pages.filter((pl.col("wiki") != target) | ~pl.col("item").is_in(fold.tolist()))
            features = pair_features(count_views([known], [known]), pair, GapSettings().wikis)
            scores = score_missing(train(features), features)
            scored.append(scores.join(views_in(target), on="wikidata_id").join(views_in(pair.source), on="wikidata_id"))
        for results, column in ((ours, "normalized_rank"), (baseline, pair.source)):
            results.append(mean(spearman(fold[column].to_numpy(), fold[target].to_numpy()) for fold in scored))
        print(f"{target:4} {ours[-1]:.3f}")
    print(f"Mean of {len(ours)} targets: {mean(ours):.3f}; by {options.source} views alone: {mean(baseline):.3f}")


if __name__ == "__main__":
    main()
