"""Made-up Wikipedias, with the awkward pages of real ones."""

from datetime import date

import polars as pl

from tldr_assets.gaps.example import generate_wikis
from tldr_assets.project.gaps.example import write_dumps

JAN, APR = date(2025, 1, 1), date(2025, 4, 1)
LANGUAGES = ["en", "de", "fr", "zh-min-nan", "sw"]
AWKWARD = {1: "2001: A Space Odyssey", 2: "AC/DC", 3: "\"Heroes\" <b>\\'n'</b>", 4: "Mission:Impossible"}
NOT_ARTICLES = {5: "Category:Birds", 6: "Mercury (disambiguation)"}


def pages(seed=0):
    made = generate_wikis(600, LANGUAGES, seed)
    odd = [(item, "en", title, 10**6) for item, title in (AWKWARD | NOT_ARTICLES).items()]
    return pl.concat([made, pl.DataFrame(odd, made.schema, orient="row")])


def dump_options(folder, day=JAN, rows=None):
    sitelinks, pageviews = write_dumps(pages(seed=day.month) if rows is None else rows, folder, day)
    return "--sitelinks", sitelinks, "--pageviews", pageviews
