"""A day of `matches` into Postgres: the warehouse's write against psql's own COPY of a ready-made CSV file.

Both fill the same table, with its index. Ours starts from a frame, so its time includes the encoding.
It starts a server of its own.
"""

import argparse
import subprocess
from collections.abc import Callable
from datetime import date
from statistics import median

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

from benchmarks.harness.measuring import seconds
from tldr_assets.stores.postgres.columns import to_copy
from tldr_assets.stores.postgres.database import Database
from tldr_assets.stores.postgres.store import PostgresStore
from tldr_assets.tables.matching import MATCHES
from tldr_assets_tests.servers import postgres, scratch_folder

DAY = date(2025, 3, 10)


def generate(size: int) -> pl.DataFrame:
    random = np.random.default_rng(0)

    def values(dtype: pl.DataType) -> pl.Series:
        if isinstance(dtype, pl.List):
            return pl.select(pl.concat_list(pl.lit(values(dtype.inner)), pl.lit(values(dtype.inner)))).to_series()
        if dtype == pl.String:
            return "t" + pl.Series(random.integers(10**14, 10**15, size)).cast(pl.String)
        return pl.Series(random.random(size) * 100).cast(dtype)

    columns = {name: values(dtype) for name, dtype in MATCHES.schema.items() if name != "day"}
    return MATCHES.conform(pl.DataFrame(columns).with_columns(day=DAY))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="rows")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    rows = generate(options.size)

    with scratch_folder() as folder, postgres.running(folder) as url:
        store, file = PostgresStore(Database(url)), folder / "rows.csv"
        store.write(MATCHES, {}, {})
        rows.select(to_copy(name, dtype) for name, dtype in rows.schema.items()).write_csv(file, include_header=False)

        def psql(command: str) -> None:
            subprocess.run([postgres.program("psql"), "-Xq", url, "-c", command], check=True)

        def timed(load: Callable[[], None]) -> float:
            psql("TRUNCATE matches")
            psql("CHECKPOINT")
            return seconds(load)

        theirs, ours = [], []
        for _ in range(options.repeats):
            theirs.append(timed(lambda: psql(f"\\copy matches FROM '{file}' (FORMAT csv)")))
            ours.append(timed(lambda: store.write(MATCHES, {DAY: rows}, {DAY: "1"})))
        assert_frame_equal(store.read(MATCHES, [DAY]), rows, check_exact=True)

    print(f"{rows.height:,} rows of {rows.width} columns, median of {options.repeats}")
    print(f"psql \\copy  {median(theirs):6.2f} s")
    print(f"warehouse   {median(ours):6.2f} s  ({median(ours) / median(theirs):.2f}x psql's time)")


if __name__ == "__main__":
    main()
