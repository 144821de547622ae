"""Evaluation keys, which name the articles that a request should find, and the reports measured against them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import polars as pl

from tldr_assets.briefing.evaluation import Wanted, evaluate_day, overall, sum_up
from tldr_assets.digest import digest
from tldr_assets.errors import InputError
from tldr_assets.project.build import Build
from tldr_assets.project.citations import articles_named, plain
from tldr_assets.project.feedback import Added
from tldr_assets.project.folder import Project
from tldr_assets.project.matching import stored_inputs
from tldr_assets.project.reading import Day, stored_days
from tldr_assets.project.remembering import once_per_build
from tldr_assets.stores.journal import Entry, Journal
from tldr_assets.tables.evaluation import EVALUATION
from tldr_assets.tables.stories import REPORT_ENTRIES


@dataclass(frozen=True, kw_only=True)
class Key:
    """Neither the request nor the article has to exist yet."""

    request: str  # its title
    article: str  # its content_id, own id, link or title
    reader: str | None = None  # by default, every reader with a request of that title
    score: float = 1.0  # how well it answers, from 0 (not at all) to 1
    text: str = ""  # what a good summary would say
    day: date | None = None  # the article's, where ids or titles recur


def add_keys(project: Project, keys: Iterable[Key]) -> Added:
    """Record them, once however often they are given. A key for the same request and article replaces the old one."""
    added, entries = Added(), []
    for at, key in enumerate(keys):
        if not (key.request.strip() and key.article.strip()):
            added.refused[at] = InputError("A key needs a request's title, and an article's link, title or id")
        elif not 0 <= key.score <= 1:
            added.refused[at] = InputError(f"The score {key.score} is not from 0 to 1")
        else:
            entries.append(vars(key) | {"article": key.article.strip(), "day": key.day and key.day.isoformat()})
    with project.lock("keys"):
        standing = _standing(read_keys(project))
        fresh = [entry for subject, entry in _standing(entries).items() if standing.get(subject) != entry]
        Journal(project.lake, "keys").append(fresh)
    added.new, added.known = len(fresh), len(entries) - len(fresh)
    return added


def read_keys(project: Project) -> list[Entry]:
    """The keys that stand, each with the fields of `Key`."""
    return list(_standing(Journal(project.lake, "keys").read()).values())


def _standing(entries: list[Entry]) -> dict[tuple[str, ...], Entry]:
    return {(plain(one["reader"] or ""), plain(one["request"]), one["article"], one["day"]): one for one in entries}


class Keys:
    """The keys as they stood when a build first asked, and which of them have met their request and article."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.entries = read_keys(project)
        self.used: set[int] = set()

    @cached_property
    def version(self) -> str:
        return digest(*sorted(map(str, self.entries)))

    def judge(self, day: date, frames: dict[str, pl.DataFrame]) -> pl.DataFrame:
        """Rows of `evaluation`. A day that no key speaks of is unlabelled, not wrong, and gets none."""
        named = articles_named((key["article"] for key in self.entries), frames["content"]) if self.entries else {}
        askers = defaultdict(list)
        for reader, request in frames["requests"]["reader", "request"].rows():
            for whose in ("", plain(reader)):
                askers[whose, plain(request)].append((reader, request))
        wanted: dict[tuple[str, str], dict[str, Wanted]] = {}
        labelled = False
        for at, key in enumerate(self.entries):
            content_ids = named.get(key["article"], []) if key["day"] in (None, day.isoformat()) else []
            for asker in askers[plain(key["reader"] or ""), plain(key["request"])]:
                wanted.setdefault(asker, {}).update(dict.fromkeys(content_ids, Wanted(key["score"], key["text"])))
                if content_ids:
                    self.used.add(at)
                    labelled = True
        if not labelled:
            return EVALUATION.empty()
        wanted = {asker: {at: key for at, key in keys.items() if key.score} for asker, keys in wanted.items()}
        return evaluate_day(day, wanted, self._project.encoder, **frames)


@once_per_build
def keys_of(build: Build) -> Keys:
    return Keys(build.project)


class Evaluation(NamedTuple):
    days: pl.DataFrame  # rows of `evaluation`
    requests: pl.DataFrame  # the same measures over all those days
    overall: dict[str, float]
    unused: list[Entry]  # keys whose request or article is on none of the days


def evaluate(project: Project, start: Day = None, end: Day = None) -> Evaluation:
    """The stored reports against the keys as they now stand. Nothing is written."""
    keys, frames = Keys(project), [EVALUATION.empty()]
    for day in stored_days(project, REPORT_ENTRIES, start, end) if keys.entries else []:
        frames.append(keys.judge(day, stored_inputs(Build(project), EVALUATION, day, {})))
    days = pl.concat(frames)
    return Evaluation(
        days, sum_up(days), overall(days), [k for at, k in enumerate(keys.entries) if at not in keys.used]
    )
