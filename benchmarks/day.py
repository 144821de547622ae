"""`tldr-assets run` on one day, as a whole process, and how it grows with the articles and the requests.

Run it from the checkout, on Linux: `python -m benchmarks.day`. Articles are 16 sentences drawn from the demo's sample.
An earlier day is built first, untimed, so that the model is there and the map is fitted.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from tldr_assets.project.create import create_project

SAMPLE = [
    json.loads(line)
    for file in sorted((files("tldr_assets") / "sample" / "inbox").iterdir(), key=str)
    for line in file.read_text(encoding="utf-8").splitlines()
]
SENTENCES = [f"{sentence.rstrip('.')}." for article in SAMPLE for sentence in article["text"].split(". ")]


def drop(home: Path, day: str, count: int) -> None:
    draw = random.Random(day)
    articles = (
        {"date": day, "title": draw.choice(SAMPLE)["title"], "text": " ".join(draw.sample(SENTENCES, 16))}
        for _ in range(count)
    )
    (home / "data" / "inbox" / f"{day}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in articles))


def ask(home: Path, count: int) -> None:
    draw = random.Random(0)
    texts = [" ".join(draw.sample(draw.choice(SENTENCES).split() * 8, 8)) for _ in range(count)]
    requests = [{"title": f"r{at}", "text": text} for at, text in enumerate(texts)]
    readers = [{"name": f"reader{at}", "requests": requests[at : at + 5]} for at in range(0, count, 5)]
    (home / "readers.yaml").write_text(json.dumps({"readers": readers}))


def run(home: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("tldr-assets"), "run"]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=home, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("The run failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="articles on the usual day")
    size, usual = parser.parse_args().size, None
    with tempfile.TemporaryDirectory() as scratch:
        for articles, requests in ((size, 100), (size // 10, 100), (size * 10, 100), (size, 1000)):
            if not (prepared := Path(scratch, str(requests))).exists():
                create_project(prepared)
                ask(prepared, requests)
                drop(prepared, "2025-03-03", size + size // 5)  # enough that ten times the day refits nothing
                run(prepared)
            home = shutil.copytree(prepared, Path(scratch, f"{articles}-{requests}"))
            drop(home, "2025-03-04", articles)
            seconds, megabytes = run(home)
            usual = usual or seconds
            case = f"{articles:>6,} articles, {requests:>5,} requests"
            print(f"{case}: {seconds:5.1f} s ({seconds / usual:.2f}x), {megabytes:,.0f} MB")
        print(f"Nothing to do: {run(home)[0]:.1f} s")


if __name__ == "__main__":
    main()
