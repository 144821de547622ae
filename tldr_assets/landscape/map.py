"""The map: fitted once with UMAP and kept as plain arrays, so that an ordinary day never imports umap-learn."""

import warnings
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.briefing.embed import Vectors, to_column, to_matrix
from tldr_assets.briefing.gpu import Device, faiss_resources, on_gpu
from tldr_assets.digest import digest
from tldr_assets.settings.map import MapSettings
from tldr_assets.tables.map import MAP_MODEL, UMAP_COORDS

AXES = ["x", "y", "z"]

_SEED = 42
_MEDIAN_STEPS = 20
_TINY = 1e-6


def leaves_some_out(settings: MapSettings) -> bool:
    return bool(settings.min_characters or settings.leave_out)


def mappable(embeddings: pl.DataFrame, content: pl.DataFrame, settings: MapSettings) -> pl.DataFrame:
    """The embeddings of the articles that are long enough, and that `leave_out` doesn't name."""
    named = pl.any_horizontal(pl.col("content_id", "external_id", "url").is_in(settings.leave_out)).fill_null(False)
    kept = content.filter(pl.col("text").str.len_chars() >= settings.min_characters, ~named)
    return embeddings.join(kept, on=["day", "content_id"], how="semi", maintain_order="left")


def fit_map(
    embeddings: Iterable[pl.DataFrame],
    settings: MapSettings,
    *,
    corpus_size: int,
    fitted_with: str,
    device: Device = "cpu",
) -> pl.DataFrame:
    """Rows of `map_model`, from every stored day's embeddings; only the sample is held in memory."""
    sample = pl.DataFrame()
    for batch in embeddings:
        # Digests are hashes, so the lowest are a fair sample, the same in whatever order the days come.
        sample = pl.concat([sample, batch.select("digest", "vector")]).unique("digest")
        sample = sample.sort("digest").head(settings.max_articles)
    if sample.is_empty():
        return MAP_MODEL.empty()

    vectors = to_matrix(sample["vector"])
    if len(vectors) < settings.min_articles:
        method, anchors, positions = "projection", _principal_axes(vectors), np.eye(3, dtype=np.float32)
    else:
        method, anchors, positions = "umap", vectors, _umap(vectors, settings, device)
    return pl.DataFrame(positions, schema=AXES, orient="row").with_columns(
        to_column(anchors),
        anchor=pl.int_range(pl.len()),
        method=pl.lit(method),
        corpus_size=pl.lit(corpus_size),
        fitted_with=pl.lit(fitted_with),
        map_version=pl.lit(digest(fitted_with, *sample["digest"], positions.tobytes())),
    )


def place_articles(
    embeddings: pl.DataFrame, model: pl.DataFrame, settings: MapSettings, device: Device = "cpu"
) -> pl.DataFrame:
    """Rows of `umap_coords`. An article's place depends on its vector and the model, and on no other article."""
    if embeddings.is_empty() or model.is_empty():
        return UMAP_COORDS.empty()
    vectors, anchors = to_matrix(embeddings["vector"]), to_matrix(model["vector"])
    if model["method"][0] == "projection":
        places = np.einsum("nd,ad->na", vectors, anchors)
    else:
        nearest, distances = _neighbours(vectors, anchors, settings.neighbours, device)
        places = _geometric_median(model.select(AXES).to_numpy()[nearest], 1 / (distances + _TINY) ** 2)
    positions = pl.DataFrame(places, schema=AXES, orient="row")
    return embeddings.select("day", "content_id", *positions, map_version=pl.lit(model["map_version"][0]))


def _principal_axes(vectors: Vectors) -> Vectors:
    # Faint noise supplies the axes that fewer than four points can't.
    noise = np.random.default_rng(_SEED).normal(scale=_TINY, size=(3, vectors.shape[1]))
    _, _, axes = np.linalg.svd(np.vstack([vectors - vectors.mean(axis=0), noise]), full_matrices=False)
    return axes[:3].astype(np.float32)


def _umap(vectors: Vectors, settings: MapSettings, device: Device) -> Vectors:
    count = min(settings.neighbours, len(vectors) - 1)
    options = {
        "n_components": 3,
        "n_neighbors": count,
        "min_dist": settings.min_distance,
        "metric": "cosine",
        "spread": settings.spread,
        "n_epochs": settings.epochs,
        "random_state": settings.seed,
    }
    if device == "cuda":
        with on_gpu("UMAP"):
            from cuml.manifold import UMAP

            # It finds its own neighbours: it refuses ours wherever an equal vector comes before the article itself.
            reducer = UMAP(**options, build_algo="brute_force_knn", output_type="numpy")
            return np.asarray(reducer.fit_transform(vectors), np.float32)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Tensorflow not installed")
        warnings.filterwarnings("ignore", r"precomputed_knn\[2\]")  # only its own `transform` needs a search index
        import umap

        nearest, distances = _neighbours(vectors, vectors, count, device)
        known = (nearest, distances.astype(np.float32))
        reducer = umap.UMAP(**options, precomputed_knn=known, n_jobs=1, compatibility_layout=True)
        return np.asarray(reducer.fit_transform(vectors), np.float32)


def _neighbours(
    vectors: Vectors, anchors: Vectors, count: int, device: Device
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each vector's nearest anchors and their cosine distances."""
    import faiss

    count, metric = min(count, len(anchors)), faiss.METRIC_INNER_PRODUCT
    if device == "cuda":
        with on_gpu("neighbours"):
            _, nearest = faiss.knn_gpu(faiss_resources(), vectors, anchors, count, metric=metric)
    else:
        _, nearest = faiss.knn(vectors, anchors, count, metric)
    # FAISS's own figures vary in their last digits with the size of the batch.
    cosines = [np.einsum("nd,nd->n", vectors, anchors[column], dtype=np.float64) for column in nearest.T]
    return nearest, np.clip(1 - np.column_stack(cosines), 0, None)


def _geometric_median(points: Vectors, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Weiszfeld's method, for each row of points. Unlike a mean, it doesn't land in the gap between two clusters."""
    pull = weights
    for _ in range(_MEDIAN_STEPS):
        median: NDArray[np.float64] = np.einsum("nk,nkd->nd", pull, points) / pull.sum(axis=1, keepdims=True)
        pull = weights / (np.linalg.norm(points - median[:, None], axis=2) + _TINY)
    return median
