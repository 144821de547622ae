"""Following an event from day to day."""

from collections import defaultdict, deque
from collections.abc import Container, Iterator

import polars as pl


class Threads:
    """Rows of `story_links`, ready to be walked."""

    def __init__(self, story_links: pl.DataFrame) -> None:
        self._earlier: dict[str, list[str]] = defaultdict(list)
        latest_first = story_links.sort("earlier_day", "similarity", "earlier_story_id", descending=True)
        for story_id, earlier_id in latest_first["story_id", "earlier_story_id"].rows():
            self._earlier[story_id].append(earlier_id)

    def before(self, story_id: str, among: Container[str]) -> Iterator[str]:
        """The stories that led up to this one, latest first. Those not `among` the wanted are stepped over."""
        while previous := self._previous(story_id, among):
            yield (story_id := previous)

    def _previous(self, story_id: str, among: Container[str]) -> str | None:
        waiting, seen = deque([story_id]), set()
        while waiting:
            for earlier_id in self._earlier.get(waiting.popleft(), ()):
                if earlier_id in among:
                    return earlier_id
                if earlier_id not in seen:
                    seen.add(earlier_id)
                    waiting.append(earlier_id)
        return None
