"""`dask_fs` on CSV several times its memory limit: the peak memory of a process that converts it to Parquet."""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import polars as pl

from benchmarks.harness.generated import firewall_log
from benchmarks.harness.measuring import megabytes
from tldr_assets import Workflow

ROWS_AT_ONCE = 250_000


def convert(folder: Path, limit: int) -> tuple[float, float, float]:
    import tldr_assets.workflows.out_of_core  # noqa: F401  (so that the libraries count as idle memory)

    idle, started = megabytes("VmRSS"), time.perf_counter()
    source = {"type": "dask_fs", "input_path": folder / "*.csv", "memory_limit": f"{limit}MB"}
    Workflow("benchmark", source, {"type": "fs", "output_path": folder / "out.parquet"}).run_workflow()
    return idle, megabytes("VmHWM"), time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1500, help="MB of CSV")
    parser.add_argument("--limit", type=int, default=256, help="MB of memory")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, text, rows = Path(scratch), firewall_log(ROWS_AT_ONCE).write_csv().encode(), 0
        header, _, body = text.partition(b"\n")
        for name in ("a.csv", "b.csv"):
            with (folder / name).open("wb") as file:
                file.write(header + b"\n")
                while file.tell() < options.size * 1e6 / 2:
                    file.write(body)
                    rows += ROWS_AT_ONCE
        size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            idle, peak, seconds = process.submit(convert, folder, options.limit).result()
        assert pl.scan_parquet(folder / "out.parquet").select(pl.len()).collect().item() == rows
    print(f"{size:.0f} MB in {seconds:.0f} s: {size / options.limit:.1f}x the limit of {options.limit} MB")
    print(f"At its peak it held {peak - idle:.0f} MB, beyond {idle:.0f} MB for Python and the libraries.")


if __name__ == "__main__":
    main()
