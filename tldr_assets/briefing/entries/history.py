"""What each reader has been told of a story, worked out from the look-back's matches alone."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date
from typing import NamedTuple

import polars as pl

from tldr_assets.briefing.edits import Edit
from tldr_assets.briefing.prose.article import Article
from tldr_assets.briefing.prose.novelty import new_sentences

_STORY = ["reader", "story_id"]
_ARTICLE = ["day", "content_id"]


class Match(NamedTuple):
    reader: str
    story_id: str
    day: date
    content_id: str
    request: str
    score: float | None
    why: str


# One reader's story: its relevant articles, best first.
Story = tuple[Match, ...]


class History:
    """The day's stories and those that they go back to. Readers share articles, so each is read and compared once."""

    def __init__(
        self,
        today: pl.DataFrame,
        earlier: pl.DataFrame,
        *,
        story_links: pl.DataFrame,
        stories: pl.DataFrame,
        content: pl.DataFrame,
        mentions: pl.DataFrame,
        rulings: Mapping[tuple[str, str], Edit],
        read: Callable[[str, str, str], Article],
    ) -> None:
        """`today` and `earlier` have the fields of `Match`, best first."""
        links = story_links.sort("earlier_day", "similarity", "earlier_story_id", descending=True)
        in_play, followed = _trace(today, earlier, links)
        self._stories = _by_story(in_play)
        self.today = [story for story in self._stories.values() if story[0].day == today["day"][0]]
        self._follows: dict[tuple[str, str], list[Story]] = defaultdict(list)
        for reader, story_id, earlier_id in followed.rows():
            self._follows[reader, story_id].append(self._stories[reader, earlier_id])
        self._older = set(links.filter(~pl.col("earlier_story_id").is_in(stories["story_id"].implode()))["story_id"])
        self._rulings = rulings
        self._has_drops = {edit.reader for edit in rulings.values() if edit.action == "drop"}
        self._articles = _read(content.join(in_play, on=_ARTICLE, how="semi"), mentions, read)
        self._first_news: dict[tuple[Article, tuple[Article, ...]], str | None] = {}
        self._withheld: dict[Match, bool] = {}

    def article(self, match: Match) -> Article:
        return self._articles[match.day, match.content_id]

    def articles(self, stories: list[Story]) -> tuple[Article, ...]:
        return tuple(dict.fromkeys(self.article(match) for story in stories for match in story))

    def ruling(self, story: Story) -> str | None:
        edit = self._rulings.get(story[0][:2])
        return edit.action if edit else None

    def quoted(self, story: Story) -> Match | None:
        """The article that the story's entry quotes; None if it is dropped or a repeat."""
        if ruling := self.ruling(story):
            return story[0] if ruling == "pin" else None
        before = self._follows[story[0][:2]]
        return next((match for match in story if self.first_news(match, before) is not None), None)

    def known(self, story: Story) -> list[Story]:
        """The earlier stories on the event that reached the reader, latest first."""
        return [earlier for earlier in self._follows[story[0][:2]] if not self._is_withheld(earlier)]

    def first_news(self, match: Match, known: list[Story]) -> str | None:
        """The first sentence that the known stories don't hold, if there is one."""
        key = article, told = self.article(match), self.articles(known)
        if key not in self._first_news:
            self._first_news[key] = next(new_sentences(article, told), None) if told else article.opening
        return self._first_news[key]

    def last_told(self, story: Story) -> Match | None:
        """The latest earlier entry. None if that lies beyond the look-back, or may."""
        for earlier in self.known(story):
            # Whether this one was news or a repeat depends on articles that can no longer be seen.
            unsure = earlier[0].story_id in self._older and not self._follows[earlier[0][:2]]
            if (match := self.quoted(earlier)) and (self.ruling(earlier) or not unsure):
                return match
        return None

    def _is_withheld(self, story: Story) -> bool:
        """Whether it was dropped, or left out as a repeat of nothing but what was dropped."""
        if story[0].reader not in self._has_drops:
            return False
        if story[0] not in self._withheld:
            self._withheld[story[0]] = self.ruling(story) == "drop" or not (self.quoted(story) or self.known(story))
        return self._withheld[story[0]]


def _trace(today: pl.DataFrame, earlier: pl.DataFrame, links: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The matches that links lead back to from today's, and those links for each reader."""
    matches, followed = [today], []
    told = earlier.select("reader", earlier_story_id="story_id")
    while matches[-1].height:
        step = matches[-1].select(_STORY).unique().join(links, on="story_id", maintain_order="right")
        step = step.join(told, on=told.columns, how="semi", maintain_order="left")
        followed.append(step.select(*_STORY, "earlier_story_id"))
        reached = step.select("reader", story_id="earlier_story_id")
        matches.append(earlier.join(reached, on=_STORY, how="semi", maintain_order="left"))
        earlier = earlier.join(reached, on=_STORY, how="anti", maintain_order="left")
    return pl.concat(matches), pl.concat(followed)


def _by_story(matches: pl.DataFrame) -> dict[tuple[str, str], Story]:
    grouped = defaultdict(list)
    for match in map(Match._make, matches.rows()):
        grouped[match.reader, match.story_id].append(match)
    return {key: tuple(group) for key, group in grouped.items()}


def _read(
    content: pl.DataFrame, mentions: pl.DataFrame, read: Callable[[str, str, str], Article]
) -> dict[tuple[date, str], Article]:
    names = mentions.join(content, on=_ARTICLE, how="semi").group_by(_ARTICLE).agg(names=pl.col("text").str.join("\n"))
    named = content.join(names, on=_ARTICLE, how="left")
    rows = named.select(*_ARTICLE, "title", "text", pl.col("names").fill_null("")).rows()
    texts = {(title, text): read(title, text, names) for _, _, title, text, names in rows}
    return {(day, content_id): texts[title, text] for day, content_id, title, text, _ in rows}
