"""CPU seconds and memory for each stage of one large day, to show which stages grow faster than their input.

Run it from the checkout, on Linux: `python -m benchmarks.stages --size 10000`. Articles report made-up events, a few
to each, in the demo's sentences. Hashed words stand in for the model, so `embeddings` says nothing of its cost.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from importlib.resources import files
from itertools import accumulate, islice, product
from pathlib import Path

import numpy as np

from tldr_assets.pipeline.runner import open_runner
from tldr_assets.project.build import Build
from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project
from tldr_assets.project.plan import cut_into_runs, find_stale

FIRST_DAY = date(2025, 3, 3)
SENTENCES = [
    sentence.rstrip(".").split()
    for file in sorted((files("tldr_assets") / "sample" / "inbox").iterdir(), key=str)
    for line in file.read_text(encoding="utf-8").splitlines()
    for sentence in json.loads(line)["text"].split(". ")
]
WORDS = ["".join(parts) for parts in product(*[["".join(each) for each in product("bdklmnrstv", "aeiou")]] * 3)]
random.Random(0).shuffle(WORDS)
ZIPF = list(accumulate(1 / (rank + 100) for rank in range(len(WORDS))))


def articles(day: date) -> Iterator[dict[str, str]]:
    draw = random.Random(str(day))
    while True:
        subject = draw.choices(WORDS, cum_weights=ZIPF, k=12)
        names = [" ".join(draw.choices(WORDS, cum_weights=ZIPF, k=2)).title() for _ in range(4)]
        for _ in range(min(int(draw.paretovariate(1.3)), 100)):
            sentences = []
            for words in draw.sample(SENTENCES, 16):
                own = [*draw.sample(subject, 3), *draw.choices(WORDS, cum_weights=ZIPF, k=2)]
                sentences.append(f"{' '.join([*words, *own])}, said {draw.choice(names)}.")
            title = f"{names[0]} on {' '.join(draw.sample(subject, 5))}"
            yield {"date": str(day), "title": title, "text": " ".join(sentences), "source": f"s{draw.randrange(200)}"}


def drop(home: Path, day: date, count: int) -> None:
    with (home / "data" / "inbox" / f"{day}.jsonl").open("w") as file:
        file.writelines(json.dumps(article) + "\n" for article in islice(articles(day), count))


def new_project(home: Path) -> Path:
    """With 100 requests from 20 readers, and a map that is quick to fit."""
    create_project(home)
    requests = [{"title": word, "text": f"News of {word} and {WORDS[100 + at]}"} for at, word in enumerate(WORDS[:100])]
    readers = [{"name": f"reader{at}", "requests": requests[at : at + 5]} for at in range(0, 100, 5)]
    (home / "readers.yaml").write_text(json.dumps({"readers": readers}))
    (home / "tldr.yaml").write_text(json.dumps({"map": {"min_articles": 10_000_000}}))
    return home


class HashedWords:
    identity = "hashed words"
    _vectors = np.random.default_rng(0).standard_normal((1 << 14, 384), np.float32)
    _made_up = frozenset(WORDS)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.empty((len(texts), 384), np.float32)
        for at, text in enumerate(texts):
            words = [word for word in re.findall(r"\w+", text[:700].lower()) if word in self._made_up] or [text]
            vectors[at] = self._vectors[[zlib.crc32(word.encode()) % len(self._vectors) for word in words]].sum(axis=0)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def megabytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def build(home: Path) -> None:
    Project.encoder = HashedWords()
    project, cpu, held = Project(home), time.process_time(), megabytes("VmRSS")

    def tell(stage: str) -> None:
        nonlocal cpu, held
        peak = megabytes("VmHWM")
        print(f"{stage:<20} {time.process_time() - cpu:7.2f} CPU s {peak - held:7,} MB more {peak:7,} MB in all")
        Path("/proc/self/clear_refs").write_text("5")  # starts the peak afresh
        cpu, held = time.process_time(), megabytes("VmRSS")

    Build(project).collect()
    tell("landing")
    with open_runner(project, tell) as runner:
        for run in cut_into_runs(find_stale(Build(project)), Build(project)):
            runner.execute(run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="articles a day")
    parser.add_argument("--days", type=int, default=2, help="days in all, of which the last is measured")
    parser.add_argument("--build", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.build:
        return build(options.build)
    with tempfile.TemporaryDirectory() as scratch:
        home = new_project(Path(scratch))
        for at in range(options.days):
            drop(home, FIRST_DAY + timedelta(at), options.size)
            command = [sys.executable, "-m", "benchmarks.stages", "--build", home]
            subprocess.run(command, check=True, stdout=None if at == options.days - 1 else subprocess.DEVNULL)
    return None


if __name__ == "__main__":
    main()
