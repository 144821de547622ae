"""`run` killed at seeded random moments, and on a disk that fills at such moments. It measures no time.

Each project lives through two mornings, a first build and an update of built days, and meets a fault in both. After a
fault every stored day and report must be wholly old or wholly new, and the next `run` must end as a clean one does.
Run it from the checkout: `python -m benchmarks.faults`. It starts servers of its own, and takes several minutes.
"""

import argparse
import os
import random
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from tldr_assets_tests.faults import trials
from tldr_assets_tests.projects import Home
from tldr_assets_tests.servers import neo4j, postgres, s3, scratch_folder

Fault = Callable[[Home, str, int], str]
SERVERS = ("s3", "postgres", "neo4j")


def next_place(moments: dict[str, int], left: list[str], chance: random.Random, only: tuple[str, ...]) -> str:
    """Every place once, and then mostly those that aren't tables, of which there are many alike."""
    if place := next((each for each in left if each in moments), None):
        left.remove(place)
        return place
    known = [place for place in sorted(moments) if place.startswith(only)]
    return chance.choices(known, [1 if place.startswith("tables/") else 8 for place in known])[0]


def failures(
    folder: Path, size: int, fault: Fault, chance: random.Random, stores: Callable[[], dict[str, str]] = dict
) -> Iterator[bool]:
    if not size:
        return
    mornings = trials.clean_mornings(trials.new_home(folder / "clean", **stores()))
    only = SERVERS if "s3" in mornings[0].moments else ("",)
    left = [place for place in sorted(mornings[0].moments) if place.startswith(only)]
    chance.shuffle(left)
    left.sort(key=lambda place: place.startswith("tables/"))
    for trial in range(size):
        if trial % 2 == 0:
            home = trials.new_home(folder / str(trial), **stores())
        morning = mornings[trial % 2]
        morning.prepare(home)
        place = next_place(morning.moments, left, chance, only)
        number = chance.randint(1, morning.moments[place])
        print(f"{morning.prepare.__name__:<15} {place:<27} {number:>3} of {morning.moments[place]:<4}", end=" ")
        try:
            print(fault(home, place, number).replace(f"{home.path}/", ""), flush=True)
            morning.assert_repaired(home)
            yield False
        except AssertionError as error:
            print(f"FAILED: {error}", flush=True)
            yield True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--server-kills", type=int, default=10, help="more, with S3, Postgres and Neo4j as the stores")
    parser.add_argument("--full-disks", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, mount = random.Random(options.seed), trials.can_mount()

    def kill(home: Home, place: str, number: int) -> str:
        # Half come a little later, and so fall inside a write or a transaction, or in the work between two.
        return f"killed in {trials.kill(home, place, number, chance.choice([0, chance.uniform(0, 0.005)]))}"

    def fill(home: Home, place: str, number: int) -> str:
        return str(trials.fill_disk(home, place, number, mount=mount))

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        disks = "full disks" if mount else "limits on file size, as no tmpfs can be mounted"
        results = {
            "kills": list(failures(folder / "kills", options.kills, kill, chance)),
            disks: list(failures(folder / "disks", options.full_disks, fill, chance)),
        }
        if options.server_kills:
            lake, warehouse, graph = (
                stack.enter_context(server.running(stack.enter_context(scratch_folder())))
                for server in (s3, postgres, neo4j)
            )
            os.environ.update(s3.environment(lake), S3_ACCESS_KEY_ID="", S3_SECRET_KEY="")

            def stores() -> dict[str, str]:
                bucket = f"s3://faults-{uuid.uuid4().hex}/lake"
                return {"lake": bucket, "warehouse": postgres.new_database(warehouse), "graph": neo4j.emptied(graph)}

            results["kills with servers"] = list(
                failures(folder / "servers", options.server_kills, kill, chance, stores)
            )
    for name, failed in results.items():
        print(f"{len(failed)} {name}: {sum(failed)} failed")
    sys.exit(any(map(any, results.values())))


if __name__ == "__main__":
    main()
