"""nDCG@10 and F1 on a labelled set: as it is, reworded, on small days, and for requests that nothing answers."""

import argparse
import math
import random
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

import polars as pl

from benchmarks.harness.labelled_set import Rows, mean_f1, read_articles, read_set
from tldr_assets.briefing.embed import embed_articles
from tldr_assets.briefing.matching import embed_requests, match_day
from tldr_assets.briefing.terms import article_terms
from tldr_assets.settings.project import Settings
from tldr_assets.sources.models import open_encoder
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.names import MENTIONS, REFERENCE_KNOWLEDGE

SETTINGS = Settings()
ENCODER = open_encoder(SETTINGS.embeddings, Path())
# All of these wordings are model-written.
CONVERSATIONAL = (
    "I run a small trading desk and would like to be kept informed about anything to do with {}",
    "Please send me any news on {} Thanks!",
    "I'm an analyst at a pension fund. I want to know about {}",
    "I manage risk for our company and want anything about {}",
    "My boss keeps asking me about this, so keep me up to date on {}",
)
UNRELATED_TITLES = ("Project Falcon", "For Maria", "Desk priorities", "Things to check")
FOREIGN = (
    "Quantum computing breakthroughs.", "Knitting patterns", "Video game releases and reviews.", "Coral reef bleaching",
    "Ballet and opera premieres.", "Electric vehicle battery prices and production.", "Alzheimer's drug trials",
    "Cheese makers and dairy exports in Iceland.", "Lithium mining in Bolivia", "Chess tournaments",
    "Social media advertising market.", "Archaeology in Peru",
)  # fmt: skip
FOREIGN_WORDS = ("Knitting", "Ballet", "Chess", "Gardening", "Jazz", "Beekeeping", "Poetry", "Football")
SECTIONS = {
    "business": "Business, companies and the economy.",
    "sport": "Sport",
    "tech": "Technology, gadgets and the internet.",
    "politics": "British politics and government.",
    "entertainment": "Film, music and television.",
}


def featured(articles: Rows) -> pl.DataFrame:
    rows = [(date.fromisoformat(a.get("date", "2020-01-01")), a["id"], a.get("title", ""), a["text"]) for a in articles]
    content = pl.DataFrame(rows, ["day", "content_id", "title", "text"], orient="row").sort("day", "content_id")
    embeddings = embed_articles(content, ENCODER, EMBEDDINGS.empty())
    return content.hstack(embeddings["vector", "digest"]).hstack(article_terms(content)["terms", "counts"])


def redated(articles: pl.DataFrame, most: int, per_day: int, days_apart: int = 1) -> pl.DataFrame:
    order = list(range(articles.height))
    random.Random(0).shuffle(order)
    days = [date(2020, 1, 1) + timedelta(days_apart * (at // per_day)) for at in range(len(order))]
    return articles[order].with_columns(day=pl.Series(days)).head(most).sort("day", "content_id")


def match(articles: pl.DataFrame, requests: Rows) -> pl.DataFrame:
    """Without names or reference knowledge."""
    rows = [(f"r{at}", one.get("title", f"r{at}"), one["text"]) for at, one in enumerate(requests)]
    no_rules = pl.lit([], pl.List(pl.String))
    written = pl.DataFrame(rows, ["reader", "request", "text"], orient="row")
    asked = embed_requests(written.with_columns(require=no_rules, exclude=no_rules), ENCODER)
    found = []
    for (day,), content in articles.partition_by("day", as_dict=True).items():
        window = articles.filter(pl.col("day").is_between(day - timedelta(SETTINGS.look_back_days), day))
        found.append(
            match_day(
                day,
                requests=asked,
                content=content,
                mentions=MENTIONS.empty(),
                embeddings=window["day", "content_id", "vector", "digest"],
                terms=window["day", "content_id", "terms", "counts"],
                reference=REFERENCE_KNOWLEDGE.empty(),
                settings=SETTINGS.matching,
            )
        )
    return pl.concat(found).rename({"content_id": "id"})


def measure(name: str, articles: pl.DataFrame, requests: Rows) -> None:
    matches = match(articles, requests)
    ranked = matches.sort("score", descending=True).select("reader", "day", "id").rows_by_key(["reader", "day"])
    gains = []
    for number, request in enumerate(requests):
        for day, wanted in (
            articles.filter(pl.col("content_id").is_in(request["relevant"]))["day"].value_counts().rows()
        ):
            hits = (key in request["relevant"] for (key,) in ranked[f"r{number}", day][:10])
            best = sum(1 / math.log2(rank + 2) for rank in range(min(wanted, 10)))
            gains.append(sum(hit / math.log2(rank + 2) for rank, hit in enumerate(hits)) / best)
    print(f"{name:<32}nDCG@10 {fmean(gains):.3f}  F1 {mean_f1(matches, requests, set(articles['content_id'])):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="a labelled set's folder, or BBC's .jsonl.gz: ids start with a section")
    parser.add_argument("--variants", action="store_true", help="also reword the requests and shrink the days")
    options = parser.parse_args()
    if options.path.is_file():
        articles = redated(featured(read_articles(options.path)), 1400, 200)
        ids = articles["content_id"].to_list()
        requests = [
            {"text": text, "relevant": [one for one in ids if one.startswith(key)]} for key, text in SECTIONS.items()
        ]
        measure("sections", articles, requests)
        return

    given, requests = read_set(options.path)
    articles = featured(given)
    measure("as given", articles, requests)
    if not options.variants:
        return
    chatty, titled = [], []
    for at, one in enumerate(requests):
        wording = CONVERSATIONAL[at % len(CONVERSATIONAL)]
        chatty.append(one | {"text": wording.format(one["text"][0].lower() + one["text"][1:])})
        titled.append(one | {"title": UNRELATED_TITLES[at % len(UNRELATED_TITLES)]})
    measure("conversational", articles, chatty)
    measure("under unrelated titles", articles, titled)
    measure("15 a day", redated(articles, 1200, 15), requests)
    measure("5 a day, no look-back", redated(articles, 900, 5, SETTINGS.look_back_days + 2), requests)
    for name, texts in (("foreign requests", FOREIGN), ("foreign one-word requests", FOREIGN_WORDS)):
        drawn = match(articles, [{"text": text} for text in texts])["relevant"].sum()
        print(f"{name:<32}{drawn} articles in {len(texts) * articles['day'].n_unique()} request-days")


if __name__ == "__main__":
    main()
