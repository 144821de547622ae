"""Seeded input, in the forms that users give it."""

import random
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime
from importlib.resources import files
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import polars as pl

from tldr_assets.project.research.sample import fictional_works
from tldr_assets.settings.gaps import Pair

Row = dict[str, Any]

FEED_ITEMS = 20
REQUESTS_A_READER = 5
WIKIS = ["".join(letters) for letters in product("abcde", "abcdefghij")]
PAIR = Pair(source=WIKIS[0], target=WIKIS[11])
DUMP_DAY = date(2025, 1, 1)

_SAMPLE = [
    orjson.loads(line)
    for file in sorted((files("tldr_assets") / "sample" / "inbox").iterdir(), key=str)
    for line in file.read_bytes().splitlines()
]
_SENTENCES = [f"{sentence.rstrip('.')}." for article in _SAMPLE for sentence in article["text"].split(". ")]


def write_lines(path: Path, rows: Iterable[Row]) -> None:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(row) + b"\n" for row in rows)


def link(number: int | str, seed: int = 0) -> str:
    return f"https://news.example/{seed}/{number}"


def articles(day: date, count: int, seed: int, sentences: int = 16) -> Iterator[Row]:
    """Of sentences drawn from the demo's sample, so they have names to find and fill the encoder's window."""
    draw = random.Random(seed)
    for number in range(count):
        yield {
            "date": day,
            "title": draw.choice(_SAMPLE)["title"],
            "text": " ".join(draw.sample(_SENTENCES, sentences)),
            "url": link(number, seed),
            "source": f"Outlet {number % 50}",
        }


def readers(requests: int) -> list[Row]:
    """`reader0` has the requests `r0` to `r4`, and so on."""
    draw = random.Random(0)
    texts = [" ".join(draw.sample(draw.choice(_SENTENCES).split() * 8, 8)) for _ in range(requests)]
    asked = [{"title": f"r{at}", "text": text} for at, text in enumerate(texts)]
    firsts = range(0, requests, REQUESTS_A_READER)
    return [{"name": f"reader{at}", "requests": asked[at : at + REQUESTS_A_READER]} for at in firsts]


def feed(number: int) -> bytes:
    now = datetime.now(UTC)
    items = "".join(
        f"<item><title><![CDATA[{article['title']}]]></title><link>{article['url']}</link>"
        f"<pubDate>{format_datetime(now - timedelta(hours=6 * at))}</pubDate>"
        f"<description><![CDATA[<p>{article['text']}</p>]]></description></item>"
        for at, article in enumerate(articles(now.date(), FEED_ITEMS, number, sentences=12))
    )
    return f'<rss version="2.0"><channel><title>Site {number}</title>{items}</channel></rss>'.encode()


def works(count: int) -> Iterator[Row]:
    """The demo's, over and over with new ids. Few abstracts differ, so encoding them costs next to nothing."""
    return (work | {"id": f"W0{number}"} for number, work in enumerate(islice(cycle(fictional_works()), count), 1))


def firewall_log(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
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
