"""All of the GPU paths that a CPU can run."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tldr_assets.briefing.embed import BatchedEncoder, OnnxEncoder
from tldr_assets.briefing.gpu import MOST_NEIGHBOURS, gpu_work, on_gpu
from tldr_assets.briefing.onnx_model import OnnxModel
from tldr_assets.briefing.search_index import DayIndex, all_cosines
from tldr_assets.errors import ModelError
from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.sources.devices import choose_device, has_gpu_extra
from tldr_assets.sources.models import gpu_weights, model_file
from tldr_assets_tests.frames import DAY
from tldr_assets_tests.gpu.samples import TEXTS, index_row, unit_vectors
from tldr_assets_tests.projects import OIL_CUT

USUAL = EmbeddingSettings()
TOKENIZER = (USUAL.model_name, "tokenizer.json", Path())

no_gpu = pytest.mark.skipif(choose_device("auto") == "cuda", reason="This machine has a GPU")


@pytest.fixture(scope="module")
def float_model():
    return OnnxModel(gpu_weights(USUAL, Path()), model_file(*TOKENIZER), USUAL.max_tokens)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(TEXTS) | st.text(max_size=8), max_size=10))
def test_batches_give_the_vectors_of_one_text_at_a_time(float_model, texts):
    alone = OnnxEncoder(float_model, threads=1, identity="").encode(texts)
    np.testing.assert_allclose(BatchedEncoder(float_model, "").encode(texts), alone, atol=1e-5)


def test_more_texts_than_one_batch_holds_keep_their_order(float_model, monkeypatch):
    monkeypatch.setattr("tldr_assets.briefing.embed._TEXTS_TOKENIZED", 20)
    monkeypatch.setattr("tldr_assets.briefing.embed._TOKENS_PER_BATCH", 30)
    texts = [f"Day {number}" + " again" * (number % 2) for number in range(45)]
    alone = OnnxEncoder(float_model, threads=1, identity="").encode(texts)
    np.testing.assert_allclose(BatchedEncoder(float_model, "").encode(texts), alone, atol=1e-5)


def test_the_float_model_shares_the_space_of_the_int8_one(float_model, encoder):
    assert (BatchedEncoder(float_model, "").encode(TEXTS) * encoder.encode(TEXTS)).sum(axis=1).min() > 0.98


def test_any_other_file_goes_to_a_gpu_only_if_it_is_float(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/a.onnx").symlink_to(gpu_weights(USUAL, tmp_path))
    (tmp_path / "own/b.onnx").symlink_to(model_file(USUAL.model_name, USUAL.file, tmp_path))
    assert gpu_weights(EmbeddingSettings(model="own", file="a.onnx"), tmp_path) == tmp_path / "own/a.onnx"
    assert gpu_weights(EmbeddingSettings(model="own", file="b.onnx"), tmp_path) is None


def test_shards_give_the_cosines_of_the_whole_day():
    day, query = DayIndex(index_row(2 * MOST_NEIGHBOURS + 5)), unit_vectors(1, seed=1)[0]
    assert [shard.ntotal for shard in day.shards()] == [MOST_NEIGHBOURS, MOST_NEIGHBOURS, 5]
    np.testing.assert_allclose(all_cosines(day.shards(), query), day.cosines(query), atol=1e-6)


def test_only_work_that_was_finished_is_recorded():
    with gpu_work() as done:
        with on_gpu("search"):
            pass
        with pytest.raises(ModelError, match="for UMAP: out of memory"), on_gpu("UMAP"):
            raise MemoryError("out of\nmemory")
    assert done == {"search"}


@no_gpu
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_onnx_runtimes_fall_back_to_the_cpu_is_refused():
    with pytest.raises(ModelError, match="Can't use the GPU for embedding"):
        OnnxModel(model_file(USUAL.model_name, USUAL.file, Path()), model_file(*TOKENIZER), 128, "cuda")


@no_gpu
def test_cuda_is_refused_before_anything_is_built_and_loses_nothing(home):
    home.configure(device="cuda").drop(DAY, OIL_CUT)
    for command in ("run", "doctor"):
        said = home.call(command, exit_code=1)
        assert "needs the `gpu` extra" in said or "finds no GPU" in said
    assert not (home.path / "data/tables").exists()

    assert "cpu" in home.configure(device="auto").call("doctor")
    events = home.materialize(DAY).get_asset_materialization_events()
    assert {event.materialization.metadata["device"].value for event in events} == {"cpu"}
    assert home.load("embeddings").height == 1
    assert home.configure(device="cpu").stale() == {}


@pytest.mark.skipif(has_gpu_extra(), reason="The gpu extra is installed")
def test_auto_loads_no_library_without_the_extra():
    loaded = choose_in_a_new_process("print(*sys.modules)").stdout.split()
    assert "tldr_assets" in loaded and not {"faiss", "onnxruntime", "cuml"} & set(loaded)


def test_two_builds_of_a_library_are_refused_with_the_remedy(tmp_path):
    (tmp_path / "cuml").mkdir()
    for name in ("faiss_cpu", "faiss_gpu", "onnxruntime_gpu"):
        (tmp_path / f"{name}-1.dist-info").mkdir()
    said = choose_in_a_new_process("", PYTHONPATH=str(tmp_path)).stderr
    assert "faiss-cpu and faiss-gpu" in said and "pip uninstall -y faiss-cpu onnxruntime" in said


def choose_in_a_new_process(then, **variables):
    code = f"import sys; from tldr_assets.sources.devices import choose_device; choose_device('auto'); {then}"
    return subprocess.run([sys.executable, "-c", code], env=os.environ | variables, capture_output=True, text=True)
