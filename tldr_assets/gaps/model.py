"""Predicting how much an article would be read in the target, from the articles that the target has.

Two ridge regressions. The first weighs each wiki's evidence into one estimate. The second bends that estimate into a
rank, differently for articles that few or many wikis have. A model is a few hundred numbers, stored as JSON.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Matrix = NDArray[np.float32]

FOLDS = 5
# A few hundred weights are settled long before this many articles.
_LEARN_FROM = 100_000
_BLOCK = 50_000
_PENALTIES = np.logspace(-2, 4, 13)
_ESTIMATE_KNOTS = np.linspace(-0.2, 1.2, 8)
_SITELINK_KNOTS = np.log([1, 2, 4, 12, 50]) / 4
_LOG_SITELINKS, _MEAN_RANK = 0, 1  # columns of the design


@dataclass(frozen=True)
class Model:
    wikis: list[str]
    evidence: list[float]  # each list of weights ends with its intercept
    bend: list[float]
    shared: int = 0
    spearman: float = 0.0


def train(features: pl.DataFrame) -> Model:
    """`spearman` is from five-fold cross-validation, and is 0 if there is nothing to learn from."""
    shared = features.filter(pl.col("label").is_not_null())
    # Shuffled by item alone, so the sample and the folds are the same on every machine.
    sample = shared.sort(pl.col("item").cast(pl.UInt64) * 2654435761 % 2**32).head(_LEARN_FROM)
    wikis = sorted(sample["wiki"].explode().drop_nulls().unique().cast(pl.String))
    design, labels = _design(sample, wikis), sample["label"].to_numpy()
    if len(labels) < 2 * FOLDS or labels.min() == labels.max():
        by_mean_rank = [0.0] * (design.shape[1] + 1)
        by_mean_rank[_MEAN_RANK] = 1.0
        return Model(wikis, by_mean_rank, [0.0] * (_bends(labels, design).shape[1] + 1), shared.height)
    held_out, fold = np.empty_like(labels), np.arange(len(labels)) % FOLDS
    # These matrices are small: more threads only wait for each other, and would change the last digits.
    with threadpool_limits(1):
        for out in (fold == number for number in range(FOLDS)):
            held_out[out] = _apply(_fit(design[~out], labels[~out], wikis), design[out])
        return replace(_fit(design, labels, wikis), shared=shared.height, spearman=spearman(held_out, labels))


def predict(model: Model, features: pl.DataFrame) -> NDArray[np.float64]:
    with threadpool_limits(1):
        blocks = [_apply(model, _design(block, model.wikis)) for block in features.iter_slices(_BLOCK)]
    return _squeeze(np.concatenate([np.empty(0), *blocks]))


def score_missing(model: Model, features: pl.DataFrame) -> pl.DataFrame:
    """`wikidata_id, normalized_rank` for each article that the target lacks."""
    missing = features.filter(pl.col("label").is_null())
    return missing.select(wikidata_id="item", normalized_rank=pl.Series(predict(model, missing)).round(6))


def spearman(left: NDArray[np.floating], right: NDArray[np.floating]) -> float:
    both = pl.DataFrame({"left": left, "right": right})
    return float(both.select(pl.corr("left", "right", method="spearman").fill_nan(0)).item())


def _design(features: pl.DataFrame, wikis: list[str]) -> Matrix:
    """A wiki's columns are divided by the number of wikis, so that their sum is an average over those that have it.

    Logarithms are scaled to about the range of ranks, as one penalty serves all columns.
    """
    column = pl.col("wiki").cast(pl.String).cast(pl.Enum(wikis), strict=False).to_physical().cast(pl.Int32)
    links = (
        features.select("wiki", "views", "rank", share=1 / pl.col("wiki").list.len())
        .with_row_index("row")
        .explode("wiki", "views", "rank")
        .select("row", "share", "rank", column, log_views=(pl.col("views").log1p() / 10))
    )
    whole = features.select(
        pl.col("sitelinks").log() / 4,
        mean=pl.col("rank").list.mean(),
        best=pl.col("rank").list.max(),
        total=pl.col("views").list.sum().log1p() / 10,
        source=pl.col("source_rank"),
        alone=pl.col("sitelinks") == 1,
    ).cast(pl.Float32)
    design = np.zeros((features.height, whole.width + 3 * len(wikis)), np.float32)
    design[:, : whole.width] = whole.to_numpy()
    links = links.drop_nulls("wiki")
    row, first, share = links["row"].to_numpy(), whole.width + 3 * links["wiki"].to_numpy(), links["share"].to_numpy()
    design[row, first] = share
    design[row, first + 1] = share * links["rank"].to_numpy()
    design[row, first + 2] = share * links["log_views"].to_numpy()
    return design


def _fit(design: Matrix, labels: Matrix, wikis: list[str]) -> Model:
    evidence = _ridge(design, labels)
    estimate = _linear(evidence, design)
    return Model(wikis, evidence, _ridge(_bends(estimate, design), labels - estimate))


def _apply(model: Model, design: Matrix) -> Matrix:
    estimate = _linear(model.evidence, design)
    return estimate + _linear(model.bend, _bends(estimate, design))


def _linear(weights: list[float], design: Matrix) -> Matrix:
    return design @ np.array(weights[:-1], np.float32) + np.float32(weights[-1])


def _bends(estimate: Matrix, design: Matrix) -> Matrix:
    """A surface that is linear between knots, over the estimate and the number of sitelinks."""

    def hats(values: Matrix, knots: NDArray[np.float64]) -> Matrix:
        steps = np.arange(len(knots), dtype=np.float32)
        place: Matrix = np.interp(values, knots, steps).astype(np.float32)[:, None]
        return np.asarray(1 - np.abs(place - steps), np.float32).clip(0)

    along, across = hats(estimate, _ESTIMATE_KNOTS), hats(design[:, _LOG_SITELINKS], _SITELINK_KNOTS)
    surface: Matrix = along[:, :, None] * across[:, None, :]
    return surface.reshape(len(estimate), along.shape[1] * across.shape[1])


def _ridge(design: Matrix, labels: Matrix) -> list[float]:
    """With the penalty that generalised cross-validation prefers."""
    means, rows = design.mean(axis=0, dtype=np.float64), len(labels)
    centred, aim = design - means.astype(np.float32), labels - labels.mean()
    strengths, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    strengths, pull = strengths.clip(0), axes.T @ (centred.T @ aim)
    shrunk = strengths + _PENALTIES[:, None]
    errors = float(aim @ aim) - (pull**2 * (2 * shrunk - strengths) / shrunk**2).sum(axis=1)
    freedom = (rows - 1 - (strengths / shrunk).sum(axis=1)).clip(1e-6)
    weights = axes @ (pull / shrunk[np.argmin(errors / freedom**2)])
    return [*weights.tolist(), float(labels.mean() - means @ weights)]


def _squeeze(ranks: NDArray[np.float64], margin: float = 0.05) -> NDArray[np.float64]:
    """Into 0 to 1, keeping the order. Clipping would tie the very articles that head the list."""
    beyond = ranks - ranks.clip(margin, 1 - margin)
    return np.asarray(ranks - beyond + beyond / (1 + np.abs(beyond) / margin))
