"""What the names in articles and requests refer to."""

from datetime import date

import polars as pl

from tldr_assets.briefing.graph.rows import uid_of
from tldr_assets.briefing.names import known_names_in
from tldr_assets.briefing.names.finder import find_names

HYPOTHESIS = "name"
# The type is no part of it, because the finder's guess at a type varies from one article to the next.
_HYPOTHESIS_ID = uid_of(HYPOTHESIS, "key")


def hypothesize(mentions: pl.DataFrame, day: date) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The day's unknown names that are in two or more of the look-back's articles, and the mentions that refer to them.

    A name's first article was alone on its own day, so its mentions are given on the day of the second.
    """
    unknown = mentions.filter(pl.col("reference_id").is_null()).select("day", "content_id", "text", "type")
    unknown = _with_full_names(unknown)
    today = pl.col("day") == day
    keys = unknown.select(pl.col("name").unique()).with_columns(key=_key_of("name"))
    unknown = unknown.join(keys, on="name")
    unknown = unknown.join(unknown.filter(today), on="key", how="semi")
    articles = pl.col("content_id")
    recurring = (
        unknown.group_by("key")
        .agg(articles=articles.n_unique(), earlier=articles.filter(~today).n_unique())
        .filter(pl.col("articles") > 1)
        .with_columns(reference_id=_HYPOTHESIS_ID)
    )
    spellings = unknown.group_by("key", "name", "type").len().sort(-pl.col("len").cast(pl.Int64), "name", "type")
    names = recurring.join(spellings.unique("key", keep="first"), on="key").select("reference_id", "name", "type")
    referring = unknown.join(recurring, on="key").filter(today | (pl.col("earlier") == 1))
    return names, referring.select("content_id", "text", "type", "reference_id")


def _with_full_names(mentions: pl.DataFrame) -> pl.DataFrame:
    """Adds `name`: the text or, for a surname that one person in the article has, that person's name."""
    people = mentions.filter(pl.col("type") == "PERSON", pl.col("text").str.contains(" ", literal=True))
    by_surname = people.select("content_id", "type", name="text", text=pl.col("text").str.split(" ").list.last())
    on = ["content_id", "type", "text"]
    named = mentions.join(by_surname.unique(on, keep="none"), on=on, how="left")
    return named.with_columns(pl.col("name").fill_null(pl.col("text")))


def _key_of(column: str) -> pl.Expr:
    """What `U.S.` shares with `US`, and `São Paulo` with `SAO PAULO`."""
    return pl.col(column).str.normalize("NFD").str.replace_all("[.\u0300-\u036f]", "").str.to_lowercase()


def names_in_requests(requests: pl.DataFrame, reference: pl.DataFrame) -> pl.DataFrame:
    """A row per name in each request. An unknown one has the `reference_id` that it would have if it recurred."""
    asked = requests.select("reader", "request", "text").rows()
    found = [
        (reader, title, name, kind)
        for reader, title, text in asked
        for name, (kind, _) in find_names("", text, {}).items()
    ]
    texts = [f"{title}. {text}" for _, title, text in asked] + [name for _, _, name, _ in found]
    ids = pl.Series("reference_id", known_names_in(texts, reference), pl.List(pl.String))
    known = (
        requests.select("reader", "request", ids.head(len(asked)))
        .explode("reference_id", empty_as_null=False)
        .join(reference, on="reference_id")
        .select("reader", "request", pl.col("name").alias("text"), "type", "reference_id")
    )
    unknown = (
        pl.DataFrame(found, dict.fromkeys(("reader", "request", "text", "type"), pl.String), orient="row")
        .filter(ids.slice(len(asked)).list.len() == 0)
        .with_columns(key=_key_of("text"))
        .with_columns(reference_id=_HYPOTHESIS_ID)
    )
    return pl.concat([known.sort(pl.all()), unknown.drop("key")])
