"""CSV to Parquet: a pass-through workflow against pandas' `read_csv` and `to_parquet`.

Both find the columns' types and compress with Snappy. Only the workflow flushes its file to the disk.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import polars as pl
from polars.testing import assert_frame_equal

from tldr_assets import Workflow


def generate(rows: int, seed: int = 0) -> pl.DataFrame:
    """Like a firewall's log."""
    random = np.random.default_rng(seed)
    numbers = {name: random.integers(1, 60_000, rows) for name in ("host", "user", "port", "bytes")}
    return pl.DataFrame(numbers).select(
        "port",
        "bytes",
        id=pl.int_range(pl.len()),
        time=(1_770_000_000 + pl.int_range(pl.len())).mul(10**6).cast(pl.Datetime("us")).dt.to_string("%FT%T"),
        host=pl.format("10.0.{}.{}", pl.col("host") // 256, pl.col("host") % 256),
        user=pl.format("user{}", "user"),
        seconds=pl.Series(random.random(rows).round(4)),
        message=pl.format("Connection on port {}, closed after {} bytes", "port", "bytes"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2_000_000, help="rows")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        given, ours, theirs = (Path(scratch, name) for name in ("in.csv", "ours.parquet", "theirs.parquet"))
        generate(size).write_csv(given)
        workflow = Workflow("benchmark", {"type": "fs", "input_path": given}, {"type": "fs", "output_path": ours})
        ways = {"workflow": workflow.run_workflow, "pandas": lambda: pd.read_csv(given).to_parquet(theirs)}
        seconds: dict[str, list[float]] = {name: [] for name in ways}
        for _ in range(5):
            for name, convert in ways.items():
                started = time.perf_counter()
                convert()
                seconds[name].append(time.perf_counter() - started)
        assert_frame_equal(pl.read_parquet(ours), pl.read_parquet(theirs))
        print(f"{size:,} rows, {given.stat().st_size / 1e6:.0f} MB; the median of five")
    for name, taken in seconds.items():
        print(f"{name:<9} {median(taken):6.2f} s")
    print(f"The workflow is {median(seconds['pandas']) / median(seconds['workflow']):.1f}x as fast (the goal is 3x).")


if __name__ == "__main__":
    main()
