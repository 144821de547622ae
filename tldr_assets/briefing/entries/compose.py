"""One day's entries for every reader."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import islice
from typing import Any

import polars as pl

from tldr_assets.briefing.edits import Edit, rulings
from tldr_assets.briefing.entries.history import History, Match, Story
from tldr_assets.briefing.prose.article import Article
from tldr_assets.briefing.prose.novelty import new_sentences
from tldr_assets.briefing.prose.sentences import body_sentences, shorten
from tldr_assets.briefing.prose.summaries import choose_sentences
from tldr_assets.settings.stories import EntrySettings
from tldr_assets.tables.stories import REPORT_ENTRIES

_HEADLINE_CHARACTERS = 140
# An update is chosen from this many of an article's first new sentences.
_NEW_SENTENCES = 12
_PINNED = "An analyst chose it for you."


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
    edits: Sequence[Edit] = (),
    read: Callable[[str, str, str], Article] = Article,
) -> pl.DataFrame:
    """Rows of `report_entries`, from the day's requests and the other frames and edits of the day and its look-back.

    To compose many days, give a `read` that remembers: each article is then taken apart only once.
    """
    asked = {(reader, title): query or title for reader, title, query in requests["reader", "request", "query"].rows()}
    ruled = rulings(edits, stories)
    scored = (
        matches.filter(pl.col("relevant") | pl.col("content_id").is_in([edit.content_id for edit in ruled.values()]))
        .join(stories, on=["day", "content_id"])
        .sort("margin", "score", "content_id", "request", descending=[True, True, False, False], nulls_last=True)
    )
    relevant = scored.filter("relevant").select(Match._fields)
    pins = pl.DataFrame(list(_pins(ruled.items(), scored, requests, day)), schema=relevant.schema, orient="row")
    wanted = pl.concat([pins, relevant]).join(content, on=["day", "content_id"], how="semi", maintain_order="left")
    today = wanted.filter(pl.col("day") == day).join(
        requests, on=["reader", "request"], how="semi", maintain_order="left"
    )
    if today.is_empty():
        return REPORT_ENTRIES.empty()
    history = History(
        today,
        wanted.filter(pl.col("day") < day),
        story_links=story_links,
        stories=stories,
        content=content,
        mentions=mentions,
        rulings=ruled,
        read=read,
    )
    items = defaultdict(list)
    for story in history.today:
        if match := history.quoted(story):
            items[match.reader].append((match, story))
    rows = [row for reader in sorted(items) for row in _report(items[reader], asked, history, settings)]
    return pl.DataFrame(rows, schema=REPORT_ENTRIES.schema)


def _pins(
    ruled: Iterable[tuple[tuple[str, str], Edit]], scored: pl.DataFrame, requests: pl.DataFrame, day: date
) -> Iterator[Match]:
    """A match for each pin: under its own request if that is still asked, else the closest, else the first."""
    for (reader, story_id), edit in ruled:
        if edit.action != "pin" or edit.day > day:
            continue
        titles = requests.filter(reader=reader).sort("position")["request"].to_list()
        own = scored.filter(day=edit.day, reader=reader, content_id=edit.content_id).rows_by_key(
            "request", named=True, unique=True
        )
        request = next((title for title in (edit.text, *own, *titles) if title in titles), "")
        row = own.get(request, {})
        why = row["why"] if row.get("relevant") else _PINNED
        yield Match(reader, story_id, edit.day, edit.content_id, request, row.get("score"), why)


def _report(
    items: list[tuple[Match, Story]], asked: dict[tuple[str, str], str], history: History, settings: EntrySettings
) -> Iterator[dict[str, Any]]:
    """One reader's rows, from their items, best first. After the pins, requests take turns at the full entries."""
    pinned = {at for at, (_, story) in enumerate(items) if history.ruling(story)}
    taken: Counter[str] = Counter()
    turns = []
    for at, (match, _) in enumerate(items):
        taken[match.request] += 1
        turns.append((at not in pinned, taken[match.request], at))
    in_full = pinned | {at for *_, at in sorted(turns)[: settings.in_full]}

    for rank, at in enumerate(sorted(range(len(items)), key=lambda at: at not in in_full), 1):
        match, story = items[at]
        article, known = history.article(match), history.known(story)
        if at not in in_full:
            sentences = [shorten(history.first_news(match, known) or article.opening, settings.max_characters)]
        else:
            news = list(islice(new_sentences(article, history.articles(known)), _NEW_SENTENCES)) if known else []
            sentences = choose_sentences(
                article,
                news or article.sentences,  # a pinned repeat has no news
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
        if last := history.last_told(story):
            before = history.article(last)
            row |= {
                "earlier_day": last.day,
                "earlier_story_id": last.story_id,
                "earlier_headline": headline_of(before.title, before.text),
            }
        yield row
