"""Each GPU path against the CPU's. They run wherever the `gpu` extra finds a GPU."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tldr_assets.briefing.gpu import MOST_NEIGHBOURS, gpu_work
from tldr_assets.briefing.search_index import DayIndex
from tldr_assets.landscape.map import AXES, fit_map, place_articles
from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.settings.map import MapSettings
from tldr_assets.sources.devices import choose_device
from tldr_assets.sources.models import open_encoder
from tldr_assets.tables.map import MAP_MODEL
from tldr_assets_tests.frames import DAY
from tldr_assets_tests.gpu.samples import TEXTS, index_row, unit_vectors
from tldr_assets_tests.landscape.test_map import clustered
from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD

DEVICE = "cuda"

pytestmark = pytest.mark.skipif(choose_device("auto") != DEVICE, reason="Needs a GPU and the gpu extra")


def test_vectors_are_the_float_models_whatever_their_batch(encoder):
    batched, texts = open_encoder(EmbeddingSettings(), Path(), DEVICE), [*TEXTS, *(f"Day {n}" for n in range(300))]
    on_the_cpu = open_encoder(EmbeddingSettings(file="onnx/model.onnx"), Path()).encode(texts)
    with gpu_work() as done:
        np.testing.assert_allclose(batched.encode(texts), on_the_cpu, atol=1e-4)
    np.testing.assert_allclose(batched.encode(texts[:1]), on_the_cpu[:1], atol=1e-4)
    assert batched.identity == encoder.identity
    assert done == {"embedding"}


def test_a_map_keeps_clusters_apart_and_places_articles_as_the_cpu_does():
    fitted, later, settings = clustered(600, seed=1), clustered(30, seed=2), MapSettings()
    twin = fitted[:1].with_columns(digest=pl.lit("the same vector for another text"))
    with gpu_work() as done:
        model = MAP_MODEL.conform(fit_map([fitted, twin], settings, corpus_size=601, fitted_with="", device=DEVICE))
        old, new = (place_articles(day, model, settings, DEVICE) for day in (fitted, later))
    distances = np.linalg.norm(new.select(AXES).to_numpy()[:, None] - old.select(AXES).to_numpy(), axis=2)
    assert (distances.argmin(axis=1) % 3 == np.arange(30) % 3).all()
    assert_frame_equal(new, place_articles(later, model, settings), abs_tol=1e-3)
    assert done == {"UMAP", "neighbours"}


def test_searches_from_many_threads_give_the_cpus_cosines():
    row, queries = index_row(2 * MOST_NEIGHBOURS + 5), unit_vectors(20, seed=1)
    day, on_the_cpu = DayIndex(row, DEVICE), DayIndex(row)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(day.cosines, queries))
    np.testing.assert_allclose(found, [on_the_cpu.cosines(query) for query in queries], atol=1e-5)
    with gpu_work() as done:
        day.cosines(queries[0])
    assert done == {"search"}


def test_a_project_built_on_a_gpu_carries_on_without_one(home):
    others = [{"text": f"{MATCH['text']} Round {number}."} for number in range(25)]
    home.configure(device=DEVICE).drop(DAY, OIL_CUT, *others).call("collect")
    result = home.materialize(DAY)
    version = home.load("map_model")["map_version"][0]

    home.configure(device="auto").drop(DAY + timedelta(1), OIL_FIELD)
    command = [Path(sys.executable).with_name("tldr-assets"), "--home", home.path, "run"]
    subprocess.run(command, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, check=True)
    assert home.load("umap_coords")["map_version"].to_list() == [version] * 27
    assert home.load("embeddings")["model"].n_unique() == 1

    def ran_on(asset):
        return result.asset_materializations_for_node(asset)[0].metadata["device"].value

    assert ran_on("terms") == "cpu"
    assert {ran_on(asset) for asset in ("embeddings", "map_model", "umap_coords")} == {"cuda"}
