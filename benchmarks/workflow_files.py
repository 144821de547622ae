"""CSV to Parquet: a pass-through workflow against pandas and bare Polars, each reading and then writing.

All find the columns' types and compress with Snappy. Only the workflow flushes its file to the disk.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import pandas as pd
import polars as pl
from polars.testing import assert_frame_equal

from benchmarks.harness.generated import firewall_log
from benchmarks.harness.measuring import seconds
from tldr_assets import Workflow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2_000_000, help="rows")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch:
        given = Path(scratch, "in.csv")
        ours, by_pandas, by_polars = (Path(scratch, f"{name}.parquet") for name in ("ours", "pandas", "polars"))
        firewall_log(size).write_csv(given)
        workflow = Workflow("benchmark", {"type": "fs", "input_path": given}, {"type": "fs", "output_path": ours})
        ways = {
            "workflow": workflow.run_workflow,
            f"pandas {pd.__version__}": lambda: pd.read_csv(given).to_parquet(by_pandas),
            f"Polars {pl.__version__}": lambda: pl.read_csv(given).write_parquet(by_polars, compression="snappy"),
        }
        rounds = [{name: seconds(convert) for name, convert in ways.items()} for _ in range(5)]
        for theirs in (by_pandas, by_polars):
            assert_frame_equal(pl.read_parquet(ours), pl.read_parquet(theirs))
        print(f"{size:,} rows, {given.stat().st_size / 1e6:.0f} MB; the median of five. The goal is 3x for pandas.")
    medians = {name: median(each[name] for each in rounds) for name in ways}
    for name, taken in medians.items():
        print(f"{name:<15} {taken:6.2f} s  {taken / medians['workflow']:.2f}x the workflow's time")


if __name__ == "__main__":
    main()
