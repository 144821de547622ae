"""The stored articles that someone means by a link, an id, or all or part of a title."""

import re
from dataclasses import dataclass
from datetime import date

import polars as pl

from tldr_assets.briefing.entries import headline_of
from tldr_assets.errors import InputError, NotFoundError
from tldr_assets.project.citations import NAMING_COLUMNS, articles_named
from tldr_assets.project.folder import Project
from tldr_assets.project.reading import Day, in_batches, stored_days
from tldr_assets.sources.identity import canonical_url
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.stories import STORIES
from tldr_assets.tables.table import Table

FINDING_COLUMNS = ("day", *NAMING_COLUMNS)

_LINK = re.compile(r"https?://\S+|[\w-]+(\.[\w-]+)+/\S*", re.IGNORECASE)
_LONGEST = 2000
_LISTED = 5


@dataclass(frozen=True)
class Found:
    day: date
    content_id: str
    headline: str
    source: str
    url: str | None


def read_day(project: Project, table: Table, day: date, *columns: str) -> pl.DataFrame:
    return project.read(table, [day], columns or None)


def is_link(citation: str) -> bool:
    return bool(_LINK.fullmatch(citation.strip()))


def pattern_of(citation: str) -> str:
    """A regular expression for the link, or for the words in that order whatever their case and punctuation."""
    if not citation.strip() or len(citation) > _LONGEST:
        raise InputError(f"Name an article by its link, title or id, in up to {_LONGEST:,} characters")
    if is_link(citation):
        return "(?i)" + pl.escape_regex(canonical_url(citation.strip()).partition("?")[0]).replace(
            "/", "(:80|:443)?/", 1
        )
    return "(?i)" + r"[[:^alnum:]]*?".join(map(pl.escape_regex, re.findall(r"\w+", citation) or [citation]))


def named_exactly(citation: str, articles: pl.DataFrame) -> pl.DataFrame:
    """The rows with that id, link or whole title."""
    citation = citation.strip()
    has_id = (pl.col("content_id") == citation) | (pl.col("external_id") == citation)
    likely = articles.filter(
        has_id | pl.col("url" if is_link(citation) else "title").str.contains(pattern_of(citation))
    )
    return likely.filter(pl.col("content_id").is_in(articles_named([citation], likely).get(citation, [])))


def search_articles(project: Project, citation: str, day: Day = None) -> pl.DataFrame:
    """Their days and ids, latest first. Failing a whole title, part of one will do, then an untitled item's words."""
    store, days = project.store(CONTENT.role), stored_days(project, CONTENT, day, day)
    articles = store.read(CONTENT, days, FINDING_COLUMNS)
    found = named_exactly(citation, articles)
    if found.is_empty() and not is_link(citation):
        found = articles.filter(pl.col("title").str.contains(pattern_of(citation)))
        for batch in in_batches([] if found.height else articles.filter(title="")["day"].unique().to_list()):
            untitled = store.read(CONTENT, batch, (*FINDING_COLUMNS, "text")).filter(title="")
            found = found.vstack(untitled.filter(pl.col("text").str.contains(pattern_of(citation))).drop("text"))
    return found.select("day", "content_id").sort("day", "content_id", descending=[True, False])


def describe(project: Project, keys: pl.DataFrame) -> list[Found]:
    """The articles with these days and ids, in that order."""
    columns = ("day", "content_id", "title", "text", "source", "url")
    rows = project.read(CONTENT, keys["day"].unique().to_list(), columns)
    wanted = keys.select("day", "content_id").join(rows, on=["day", "content_id"], maintain_order="left")
    return [
        Found(day, key, headline_of(title, text), source, url) for day, key, title, text, source, url in wanted.rows()
    ]


def find_article(project: Project, citation: str, day: Day = None) -> Found:
    """One article, of the latest day that has any. Several there will do only if they are one story."""
    keys = search_articles(project, citation, day)
    if keys.is_empty():
        raise NotFoundError(f"No built article{f' on {day}' if day else ''} has the link, title or id “{citation}”")
    keys = keys.filter(day=keys["day"][0])
    if keys.join(read_day(project, STORIES, keys["day"][0]), on="content_id")["story_id"].n_unique() > 1:
        listed = "; ".join(f"{each.content_id} ({each.headline!r})" for each in describe(project, keys.head(_LISTED)))
        raise InputError(
            f"“{citation}” fits {keys.height:,} articles on {keys['day'][0]}. Name one by its id: {listed}"
        )
    return describe(project, keys.head(1))[0]


def story_of(project: Project, article: Found) -> tuple[str, list[str]]:
    """The id of its story as now stored, and that story's articles."""
    stories = read_day(project, STORIES, article.day)
    own = stories.filter(content_id=article.content_id)["story_id"]
    if own.is_empty():
        raise NotFoundError(f"The stories of {article.day} are not built yet; run `tldr-assets run` first")
    return own[0], stories.filter(story_id=own[0])["content_id"].to_list()
