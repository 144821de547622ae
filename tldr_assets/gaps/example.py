"""Made-up Wikipedias, for the demo, the tests and the benchmark."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

# The demo's dumps are dated before any real one, so that a real one goes live in their place.
EXAMPLE_DAY = date(2001, 1, 15)

_SUBJECTS = """
    Oil industry, Natural gas, Wind power, Electricity prices, Central banking, Inflation, Shipping, Container ports,
    Railways, Semiconductor industry, Computer security, Artificial intelligence, Vaccination, Public health, Floods,
    Drought, Elections, Football, Cinema, Folk music, Cuisine, Architecture, Birds, Poetry, Fishing
"""
_PLACE_STARTS = ("Nor", "Vel", "Kar", "Ost", "Tam", "Bel", "Dra", "Sol", "Mer", "Ard")
_PLACE_ENDS = ("land", "dova", "essia", "mark", "oria", "istan", "avia", "ora")
_REGIONS = 5


def generate_wikis(items: int, languages: Sequence[str], seed: int = 0) -> pl.DataFrame:
    """`item, wiki, title, views`. Earlier languages are larger; each reads most about its own region's subjects."""
    random = np.random.default_rng(seed)
    fame, region = random.normal(size=items), random.integers(_REGIONS, size=items)
    subjects = pl.Series([subject.strip() for subject in _SUBJECTS.split(",")])
    places = pl.Series([start + end for end in _PLACE_ENDS for start in _PLACE_STARTS])
    wikis = []
    for number, code in enumerate(languages):
        interest = fame + 0.8 * (region == number % _REGIONS)
        # The largest has over half of the subjects, and among fifty wikis the average subject is in about four.
        rows = np.flatnonzero(interest + random.normal(scale=0.8, size=items) > 0.85 * np.log(number + 1) - 0.2)
        views = np.exp(6 - 0.6 * np.log(number + 1) + 1.5 * interest[rows] + random.normal(scale=0.7, size=len(rows)))
        year = pl.Series(rows // (len(subjects) * len(places)))
        title = subjects.gather(rows % len(subjects)) + " in " + places.gather(rows // len(subjects) % len(places))
        title = pl.select(
            pl.when(year > 0).then(title + " (" + year.cast(pl.String) + ")").otherwise(title)
        ).to_series()
        item = pl.Series(rows + 10_000, dtype=pl.Int32)
        wikis.append(pl.DataFrame({"item": item, "wiki": code, "title": title, "views": views.astype(np.int64)}))
    return pl.concat(wikis)
