"""Which stories each reader is told, in what order, and in what words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from tldr_assets.briefing.prose.article import Article
from tldr_assets.briefing.prose.novelty import new_sentences
from tldr_assets.briefing.prose.sentences import body_sentences, shorten
from tldr_assets.briefing.prose.summaries import choose_sentences
from tldr_assets.settings.stories import EntrySettings
from tldr_assets.tables.stories import REPORT_ENTRIES

_HEADLINE_CHARACTERS = 140
# An update is chosen from this many of an article's first new sentences.
_NEW_SENTENCES = 12


class _Match(NamedTuple):
    reader: str
    story_id: str
    day: date
    content_id: str
    request: str
    score: float
    why: str


class _Item(NamedTuple):
    """A story that a reader will be told, and for an update the stories that they know of it, latest first."""

    match: _Match
    known: tuple[tuple[_Match, ...], ...]


def headline_of(title: str, text: str) -> str:
    """The title or, if there is none, the start of the text."""
    if title:
        return title
    first = next(body_sentences(text), text.strip())
    short = shorten(first, _HEADLINE_CHARACTERS)
    return f"{short}…" if short != first else first


def compose_entries(
    day: date,
    *,
    requests: pl.DataFrame,
    matches: pl.DataFrame,
    stories: pl.DataFrame,
    story_links: pl.DataFrame,
    content: pl.DataFrame,
    mentions: pl.DataFrame,
    settings: EntrySettings,
) -> pl.DataFrame:
    """Rows of `report_entries`, from the day's requests and the other frames of the day and its look-back."""
    asked = {
        (reader, title): f"{title}. {text or ''}"
        for reader, title, text in requests["reader", "request", "text"].rows()
    }
    relevant = (
        matches.filter("relevant", pl.col("day") <= day)
        .join(stories, on=["day", "content_id"])
        .join(content.select("day", "content_id"), on=["day", "content_id"])
        .sort("margin", "score", "content_id", "request", descending=[True, True, False, False], nulls_last=True)
        .select(_Match._fields)
    )
    today = relevant.filter(pl.col("day") == day).join(
        requests, on=["reader", "request"], how="semi", maintain_order="left"
    )
    if today.is_empty():
        return REPORT_ENTRIES.empty()
    links = story_links.filter(pl.col("day") == day).sort(
        "earlier_day", "similarity", "earlier_story_id", descending=True
    )
    followed = today.select("reader", "story_id").unique().join(links, on="story_id", maintain_order="right")
    earlier = relevant.join(
        followed,
        left_on=["reader", "story_id"],
        right_on=["reader", "earlier_story_id"],
        how="semi",
        maintain_order="left",
    )
    library = _Library(content.join(pl.concat([today, earlier]), on=["day", "content_id"], how="semi"), mentions)

    told = _by_story(earlier)
    known = defaultdict(list)
    for reader, story_id, earlier_id in followed["reader", "story_id", "earlier_story_id"].rows():
        if (reader, earlier_id) in told:
            known[reader, story_id].append(told[reader, earlier_id])

    items = defaultdict(list)
    for (reader, story_id), candidates in _by_story(today).items():
        history = tuple(known[reader, story_id])
        if match := next((match for match in candidates if library.first_news(match, history) is not None), None):
            items[reader].append(_Item(match, history))
    rows = [row for reader in sorted(items) for row in _report(items[reader], asked, library, settings)]
    return pl.DataFrame(rows, schema=REPORT_ENTRIES.schema)


def _by_story(matches: pl.DataFrame) -> dict[tuple[str, str], tuple[_Match, ...]]:
    """Each reader's stories with their relevant articles, both in the frame's order."""
    grouped = defaultdict(list)
    for match in map(_Match._make, matches.rows()):
        grouped[match.reader, match.story_id].append(match)
    return {key: tuple(group) for key, group in grouped.items()}


class _Library:
    """The articles in play. Readers share stories, so each is read and compared once."""

    def __init__(self, content: pl.DataFrame, mentions: pl.DataFrame) -> None:
        key = ["day", "content_id"]
        names = mentions.join(content, on=key, how="semi").group_by(key).agg(names=pl.col("text").str.join("\n"))
        rows = (
            content.join(names, on=key, how="left").select(*key, "title", "text", pl.col("names").fill_null("")).rows()
        )
        texts = {(title, text): Article(title, text, names) for _, _, title, text, names in rows}
        self._articles = {(day, content_id): texts[title, text] for day, content_id, title, text, _ in rows}
        self._first_news: dict[tuple[Article, tuple[Article, ...]], str | None] = {}

    def article(self, match: _Match) -> Article:
        return self._articles[match.day, match.content_id]

    def told(self, known: tuple[tuple[_Match, ...], ...]) -> tuple[Article, ...]:
        return tuple(dict.fromkeys(self.article(match) for story in known for match in story))

    def first_news(self, match: _Match, known: tuple[tuple[_Match, ...], ...]) -> str | None:
        """The first sentence that the known stories don't hold, if there is one."""
        key = article, told = self.article(match), self.told(known)
        if key not in self._first_news:
            self._first_news[key] = next(new_sentences(article, told), None) if told else article.opening
        return self._first_news[key]

    def last_told(self, known: tuple[tuple[_Match, ...], ...]) -> _Match:
        """The latest of the known stories that was not itself left out as a repeat."""
        for story in known:
            before = tuple(other for other in known if other[0].day < story[0].day)
            for match in story:
                if not before or self.first_news(match, before) is not None:
                    return match
        raise AssertionError("the earliest story has none before it")


def _report(
    items: list[_Item], asked: dict[tuple[str, str], str], library: _Library, settings: EntrySettings
) -> Iterator[dict[str, Any]]:
    """One reader's rows, from their items, best first. Requests take turns at the full entries."""
    taken: Counter[str] = Counter()
    turns = []
    for at, item in enumerate(items):
        taken[item.match.request] += 1
        turns.append((taken[item.match.request], at))
    in_full = {at for _, at in sorted(turns)[: settings.in_full]}

    for rank, at in enumerate(sorted(range(len(items)), key=lambda at: at not in in_full), 1):
        match, known = items[at]
        article = library.article(match)
        if at not in in_full:
            sentences = [shorten(library.first_news(match, known) or "", settings.max_characters)]
        else:
            offered = (
                list(islice(new_sentences(article, library.told(known)), _NEW_SENTENCES))
                if known
                else article.sentences
            )
            sentences = choose_sentences(
                article,
                offered,
                asked[match.reader, match.request],
                most=settings.sentences,
                max_characters=settings.max_characters,
            )
        row = match._asdict() | {
            "rank": rank,
            "status": "update" if known else "new",
            "in_full": at in in_full,
            "headline": headline_of(article.title, article.text),
            "summary": " ".join(sentences),
            "sentences": sentences,
        }
        if known:
            last = library.last_told(known)
            before = library.article(last)
            row |= {
                "earlier_day": last.day,
                "earlier_story_id": last.story_id,
                "earlier_headline": headline_of(before.title, before.text),
            }
        yield row
