"""Where the marks of the landscape page's charts go."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from tldr_assets.landscape.research.countries import atlas
from tldr_assets.landscape.research.overview import Overview, Row

_MAP_SCALE = 184
_LARGEST_BUBBLE = 26
_EARTH_KM = 6371
_RING = 215
# The upper bounds of the heat map's shades, even in ratio on both sides of 1.
SHADES = (1 / 2, 1 / 1.25, 1.25, 2, math.inf)


class Mark(NamedTuple):
    x: float
    y: float
    size: float
    figure: Row


def project(longitude: float, latitude: float) -> tuple[float, float]:
    """The Equal Earth projection, centred on the origin."""
    a1, a2, a3, a4 = 1.340264, -0.081106, 0.000893, 0.003796
    t = math.asin(math.sqrt(3) / 2 * math.sin(math.radians(latitude)))
    slope = a1 + 3 * a2 * t**2 + 7 * a3 * t**6 + 9 * a4 * t**8
    x, y = (
        math.radians(longitude) * math.cos(t) / (math.sqrt(3) / 2 * slope),
        a1 * t + a2 * t**3 + a3 * t**7 + a4 * t**9,
    )
    return round(_MAP_SCALE * x, 1), round(-_MAP_SCALE * y, 1)


@cache
def land() -> list[str]:
    """SVG paths, drawn without borders. A country that the atlas has no outline for is a disc that covers its place."""
    paths = []
    for code, record in sorted(atlas().items()):
        if code == "AQ":
            continue
        if rings := list(_outlines(record)):
            paths += ["M" + " ".join("{},{}".format(*project(*point[:2])) for point in ring) + "Z" for ring in rings]
        elif record.get("latlng") and record.get("area"):
            x, y = project(*record["latlng"][::-1])
            radius = round(math.sqrt(record["area"]) / _EARTH_KM * _MAP_SCALE, 1)
            paths.append(f"M{x},{y}m-{radius},0a{radius},{radius} 0 1 0 0,-.01Z")
    return paths


def bubbles(overview: Overview) -> list[Mark]:
    """Their areas are in proportion. The largest come first, so that none hides a smaller."""
    placed = [row for row in overview.countries.values() if row["latitude"] is not None]
    return [
        Mark(
            *project(row["longitude"], row["latitude"]),
            _scaled(row["output"], placed[0]["output"], _LARGEST_BUBBLE),
            row,
        )
        for row in placed
    ]


def shade(rca: float) -> int:
    """By the figure as it is printed, so that a 2.00 has the legend's shade for 2."""
    return next(number for number, bound in enumerate(SHADES) if round(rca, 2) < bound)


class Trends(NamedTuple):
    """Small charts on the same axes, each 260 by 100. A line breaks at a year without a value."""

    first: int
    last: int
    top: int
    marks: dict[str, list[Mark]]

    def line(self, country: str) -> str:
        years = {mark.figure["year"] for mark in self.marks[country]}
        return "".join(
            f"{'L' if each.figure['year'] - 1 in years else 'M'}{each.x},{each.y}" for each in self.marks[country]
        )


def trends(overview: Overview) -> Trends:
    rows = overview.diversity
    first, last = min(row["year"] for row in rows), max(row["year"] for row in rows)
    top = math.ceil(max(row["shannon"] for row in rows)) or 1

    def mark(row: Row) -> Mark:
        across = (row["year"] - first) / (last - first) if last > first else 0.5
        return Mark(round(260 * across, 1), round(100 - 100 * row["shannon"] / top, 1), 4, row)

    marks = {code: [mark(row) for row in rows if row["country"] == code] for code in overview.countries}
    return Trends(first, last, top, {code: found for code, found in marks.items() if found})


def ring(overview: Overview) -> dict[str, Mark]:
    """The collaborating countries around a circle, with each continent's together."""
    rows = [
        overview.countries[code]
        for code in {link[end] for link in overview.links for end in ("country_a", "country_b")}
    ]
    most = max(row["output"] for row in rows)
    nodes = {}
    for at, row in enumerate(
        sorted(rows, key=lambda row: (row["continent"] or "", row["longitude"] or 0, row["name"]))
    ):
        angle = 2 * math.pi * (at + 0.5) / len(rows)
        x, y = round(_RING * math.sin(angle), 1), round(-_RING * math.cos(angle), 1)
        nodes[row["country"]] = Mark(x, y, _scaled(row["output"], most, 15), row)
    return nodes


def _scaled(value: float, most: float, largest: float) -> float:
    return round(max(largest * math.sqrt(value / most), 2), 1)


def _outlines(record: dict[str, Any]) -> Iterator[list[list[float]]]:
    for feature in (record.get("geoJSON") or {}).get("features", ()):
        shape = feature["geometry"]
        for polygon in shape["coordinates"] if shape["type"] == "MultiPolygon" else [shape["coordinates"]]:
            yield polygon[0]
