"""A backfill on this machine, and the same on a Dask scheduler with two workers.

Run it from the checkout, on Linux: `python -m benchmarks.cluster`. The workers are on this machine too, unless
`--cluster` names a scheduler, so the wall time shows what sending costs. The CPU time left to the command shows how
far more machines could go.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

from benchmarks.stages import FIRST_DAY, drop, new_project
from tldr_assets_tests.clusters import Cluster
from tldr_assets_tests.projects import Home, assert_same_tables


def run(home: Path, cluster: str = "") -> tuple[float, float]:
    """Wall seconds, and the command's own CPU seconds."""
    started = time.perf_counter()
    command = [sys.executable, "-c", "from tldr_assets.cli import main; main()", "run", "--home", home]
    child = subprocess.Popen(command, env=os.environ | {"TLDR_ASSETS_CLUSTER": cluster}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("The run failed.")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=500, help="articles a day")
    parser.add_argument("--days", type=int, default=10)
    parser.add_argument("--cluster", help="a scheduler that is already running")
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        here = new_project(scratch / "here")
        for at in range(options.days):
            drop(here, FIRST_DAY + timedelta(at), options.size)
        there = shutil.copytree(here, scratch / "there")
        wall, cpu = run(here)
        print(f"Here:         {wall:5.1f} s, {cpu:5.1f} CPU s")
        wall_there, cpu_there = run(there, options.cluster or stack.enter_context(Cluster()).with_workers(2).address)
        print(f"On a cluster: {wall_there:5.1f} s ({wall_there / wall:.2f}x), {cpu_there:5.1f} CPU s", end=" ")
        print(f"left to the command ({cpu_there / cpu:.0%})")
        assert_same_tables(Home(here), Home(there))
        print("Every table is the same.")


if __name__ == "__main__":
    main()
