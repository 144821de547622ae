"""Each GPU path beside the CPU's, and embedding beside sentence-transformers on the same device.

Without a GPU, `--device cpu` tries the script: it then runs the GPU's float model and batches on one core.
"""

import argparse
import json
import subprocess
import sys
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.harness.generated import articles
from benchmarks.harness.measuring import seconds
from tldr_assets.briefing.embed import BatchedEncoder, Vectors, to_column
from tldr_assets.briefing.gpu import Device
from tldr_assets.briefing.onnx_model import OnnxModel
from tldr_assets.briefing.search_index import DayIndex, index_articles
from tldr_assets.briefing.terms import article_terms
from tldr_assets.errors import TldrError
from tldr_assets.landscape.map import fit_map, place_articles
from tldr_assets.settings.embeddings import USUAL_MODELS, EmbeddingSettings
from tldr_assets.settings.map import MapSettings
from tldr_assets.sources.devices import choose_device
from tldr_assets.sources.models import gpu_weights, model_file, open_encoder

DAY = date(2025, 1, 1)
SETTINGS = EmbeddingSettings()
WARM_UP = 100

# torch can't share an environment with the gpu extra, so the peer has an interpreter of its own.
PEER = """
import json, sys, time
from sentence_transformers import SentenceTransformer
name, device, tokens, warm_up, texts = json.load(sys.stdin)
model = SentenceTransformer(name, device=device)
model.max_seq_length = tokens
model.encode(texts[:warm_up])
started = time.perf_counter()
model.encode(texts, batch_size=128, normalize_embeddings=True)
print(time.perf_counter() - started)
"""


def embed(texts: list[str], device: Device, peer_python: str) -> Vectors:
    tokenizer = model_file(SETTINGS.model_name, "tokenizer.json", Path())
    batched = BatchedEncoder(OnnxModel(gpu_weights(SETTINGS, Path()), tokenizer, SETTINGS.max_tokens, device), "")
    made, taken = [], {}
    for name, encoder in {f"float, {device}": batched, "int8, cpu": open_encoder(SETTINGS, Path())}.items():
        encoder.encode(texts[:WARM_UP])
        taken[name] = seconds(lambda encoder=encoder: made.append(encoder.encode(texts)))
    job = json.dumps([USUAL_MODELS["sentence-transformers"], device, SETTINGS.max_tokens, WARM_UP, texts])
    peer = subprocess.run([peer_python, "-c", PEER], input=job, stdout=subprocess.PIPE, text=True, check=True)
    taken[f"sentence-transformers, {device}"] = float(peer.stdout.split()[-1])
    ours = taken[f"float, {device}"]
    for name, took in taken.items():
        print(f"embedding: {name:<28}{len(texts) / took:9,.0f} a second, {took / ours:5.2f} times the first's time")
    cosines = (made[0] * made[1]).sum(axis=1)
    print(f"cosine of float to int8: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    return made[0]


def compare(name: str, ours: Any, on_the_cpu: Any) -> None:
    """The first call of each compiles or copies, and is not timed."""
    ours(), on_the_cpu()
    took, cpu_took = seconds(ours), seconds(on_the_cpu)
    print(f"{name:<16}{took:8.3f} s, against {cpu_took:8.3f} s on the CPU: {cpu_took / took:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5000)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has sentence-transformers")
    options = parser.parse_args()
    try:
        device = choose_device(options.device)
    except TldrError as error:
        raise SystemExit(str(error)) from None

    ids = pl.int_range(pl.len()).cast(pl.String).str.zfill(9)
    content = pl.DataFrame(articles(DAY, options.size, seed=0)).select(
        "title", "text", day=DAY, content_id=ids, source=pl.lit(""), url=ids, published_at=None
    )
    vectors = embed(content["text"].to_list(), device, options.peer_python)
    embeddings = content.select("day", "content_id", to_column(vectors), digest=ids, model=pl.lit(""))

    fit = partial(fit_map, [embeddings], MapSettings(), corpus_size=options.size, fitted_with="")
    compare("fitting the map", partial(fit, device=device), fit)
    place = partial(place_articles, embeddings, fit(device=device), MapSettings())
    compare("placing", partial(place, device), place)
    row, queries = index_articles(content, embeddings, article_terms(content)), vectors[:100]
    days = DayIndex(row, device), DayIndex(row)
    compare("100 searches", *(lambda day=day: [*map(day.cosines, queries)] for day in days))


if __name__ == "__main__":
    main()
