"""Every feature through each of its interfaces, at a tenth of its usual size, at that size and at ten times it.

Each measurement is one process on generated input, with its peak memory. The time is that of the whole process, imports
included; for HTTP it is the median for a feature's requests to a warm server. It runs on Linux.
"""

import argparse
import sys

from benchmarks.harness.features import FEATURES, Feature
from benchmarks.harness.interfaces import Way
from benchmarks.harness.projects import Workshop, workshop

SIZES = {"small": 0.1, "usual": 1, "large": 10}
HEADINGS = {"small": "A tenth", "usual": "Usual", "large": "Ten times"}
INTERFACES = ["cli", "dagster", "python", "http"]
FAILED = "**failed**"


def measure_row(feature: Feature, way: Way, sizes: list[str], shop: Workshop, *, cpu: bool) -> list[str]:
    """A cell for each size, and one for the growth."""
    cells, figures = dict.fromkeys(sizes, ""), {}
    for size in sizes if feature.usual else sizes[len(sizes) // 2 :][:1]:
        try:
            measured = feature.measure(way, shop.scaled(feature.usual * SIZES[size]), shop)
        except Exception as error:  # a project's preparation can fail in any way, and the other features go on
            print(f"{feature.name}, {way.interface}, {size}: {type(error).__name__}: {error}", file=sys.stderr)
            cells[size] = FAILED
            continue
        seconds, megabytes = figures[size] = measured.cpu_seconds if cpu else measured.seconds, measured.megabytes
        cells[size] = f"{seconds:.{1 if seconds >= 1 else 2 if seconds >= 0.1 else 3}f} s, {megabytes:,.0f} MB"
    pairs = zip(figures.get("large", ()), figures.get("usual", ()), strict=False)
    return [*cells.values(), ", ".join(f"{large / usual:.1f}x" if usual else "?" for large, usual in pairs)]


def show(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main(arguments: list[str] | None = None) -> int:
    names = [feature.name for feature in FEATURES]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--features", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES, type=str.lower)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--scale", type=float, default=1, help="multiply every count by this")
    parser.add_argument("--cpu", action="store_true", help="show CPU time, which a busy machine disturbs less")
    options = parser.parse_args(arguments)
    sizes = [size for size in SIZES if size in options.sizes]
    chosen = [
        (feature, way)
        for feature in FEATURES
        for way in feature.ways
        if feature.name in options.features and way.interface.lower() in options.interfaces
    ]
    if not chosen:
        parser.error("none of those features has one of those interfaces")

    show("Feature (usual size)", "Interface", *map(HEADINGS.get, sizes), "Growth in time, memory")
    show("---", "---", *["--:"] * (len(sizes) + 1))
    failed = False
    with workshop(options.scale) as shop:
        for feature, way in chosen:
            cells = measure_row(feature, way, sizes, shop, cpu=options.cpu)
            usual = f" ({shop.scaled(feature.usual):,} {feature.unit})" if feature.usual else ""
            show(f"`{feature.name}`{usual}", way.interface, *cells)
            failed |= FAILED in cells
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
