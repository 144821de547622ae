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
    today = pl.col("day") == day
    unknown = _with_full_names(mentions.lazy().filter(pl.col("reference_id").is_null())).collect()
    keys = unknown.select(pl.col("name").unique()).with_columns(key=_key_of("name"))
    # The look-back is many times the day, so it is cut to the day's names first.
    keys = keys.join(keys.join(unknown.filter(today), on="name", how="semi"), on="key", how="semi")
    unknown = unknown.join(keys, on="name").with_columns(group=pl.col("key").hash())
    articles = unknown.filter(pl.col("content_id").hash().xor(pl.col("group")).is_first_distinct())
    recurring = (
        articles.group_by("group")
        .agg(pl.col("key").first(), articles=pl.len(), earlier=(~today).sum())
        .filter(pl.col("articles") > 1)
        .select("group", "earlier", reference_id=_HYPOTHESIS_ID)
    )
    referring = unknown.join(recurring, on="group").filter(today | (pl.col("earlier") == 1))
    spellings = referring.group_by("reference_id", "name", "type").len()
    commonest = spellings.sort("len", "name", "type", descending=[True, False, False]).unique(
        "reference_id", keep="first"
    )
    return commonest.drop("len"), referring.select("content_id", "text", "type", "reference_id")


def _with_full_names(mentions: pl.LazyFrame) -> pl.LazyFrame:
    """Adds `name`: the text or, for a surname that one person in the article has, that person's name."""
    mentions = mentions.select("day", "content_id", "text", "type")
    person, spaced = pl.col("type") == "PERSON", pl.col("text").str.contains(" ", literal=True)
    surname, on = pl.col("text").str.split(" ").list.last(), ["content_id", "text"]
    people = mentions.filter(person & spaced).select("content_id", name="text", text=surname).unique(on, keep="none")
    surnames = mentions.filter(person & ~spaced).join(people, on=on, how="left")
    named = pl.concat([surnames, mentions.filter(~person | spaced)], how="diagonal")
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
