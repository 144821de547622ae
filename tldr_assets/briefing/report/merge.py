"""Several days' untold parts, as one report."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from tldr_assets.briefing.report.document import EarlierEntry, Funnel, Point, Problem, Report, Section
from tldr_assets.briefing.report.untold import Item, Untold

_TOP = 3


def merge_days(
    days: Sequence[Untold], latest: Report, *, in_full: int, problems: Sequence[Problem] = ()
) -> tuple[Report, dict[str, date]]:
    """The report, and the day of each story in it. `days` come oldest first; `latest` is the reader's newest report."""
    items = _fold([item for day in days for item in day.items])
    items.sort(key=lambda item: (not item.entry.pinned, not item.in_full, item.entry.rank, -item.day.toordinal()))
    items = [
        item._replace(
            entry=replace(item.entry, rank=rank), in_full=item.entry.pinned or (item.in_full and rank <= in_full)
        )
        for rank, item in enumerate(items, 1)
    ]
    # A day's counts of what it left out can't be divided between two editions, so the first has them.
    whole = [day.report for day in days if len(day.articles) >= day.report.funnel.items]
    repeats = [request for day in days for request in day.repeats]
    # A fault that lasts is named again, so that no later edition passes for a quiet day.
    faults = [*(problem for day in days for problem in day.problems), *latest.problems, *problems]
    misses = [miss for day in reversed(days) for miss in day.report.near_misses if miss.content_id in day.articles]
    since = min((day.report.day for day in days if not day.is_past), default=latest.day)
    report = replace(
        latest,
        since=since if since < latest.day else None,
        funnel=Funnel(
            items=sum(len(day.articles) for day in days) or (latest.funnel.items if items else 0),
            stories=sum(day.stories for day in days) or (latest.funnel.stories if items else 0),
            for_you=len(items),
            already_told=sum(each.funnel.already_told for each in whole) + len(repeats),
        ),
        problems=tuple({(fault.origin, fault.kind): fault for fault in faults}.values()),
        bottom_line=tuple(
            Point(entry.story_id, request, next(iter(entry.sentences), entry.headline))
            for _, request, _, entry in items[:_TOP]
        ),
        sections=_sections(items, [latest, *(day.report for day in reversed(days))], whole, repeats),
        near_misses=tuple(misses[:_TOP]),
    )
    return report, {item.entry.story_id: item.day for item in items}


def _fold(items: Sequence[Item]) -> list[Item]:
    """An event takes one entry: its latest, with the others in its timeline and the best of their places."""
    kept: dict[str, Item] = {}
    for item in items:
        for earlier in item.entry.timeline:
            if earlier.story_id in kept:
                item = _absorb(item, kept.pop(earlier.story_id))
        kept[item.entry.story_id] = item
    return list(kept.values())


def _absorb(later: Item, earlier: Item) -> Item:
    new, old = later.entry, earlier.entry
    # The reader never had the earlier entry, so its line leads to the article.
    lines = {(each.day, each.story_id): each for each in (*new.timeline, *old.timeline)}
    lines[earlier.day, old.story_id] = EarlierEntry(earlier.day, old.story_id, old.headline, old.outlets[0].url)
    timeline = tuple(sorted(lines.values(), key=lambda each: each.day, reverse=True))
    entry = replace(
        new,
        rank=min(new.rank, old.rank),
        status=old.status,
        timeline=timeline,
        pinned=new.pinned or old.pinned,
        notes=tuple(dict.fromkeys(old.notes + new.notes)),
    )
    return later._replace(entry=entry, in_full=later.in_full or earlier.in_full)


def _sections(
    items: Sequence[Item], reports: Sequence[Report], whole: Sequence[Report], repeats: Sequence[str]
) -> tuple[Section, ...]:
    """The requests as they now stand, then any former ones that still have a story to tell."""
    used = {item.request for item in items}
    texts: dict[str, str] = {}
    for report in reports:
        for section in report.sections:
            if report is reports[0] or section.request in used:
                texts.setdefault(section.request, section.text)

    def merged(title: str) -> Section:
        own = [section for report in whole for section in report.sections if section.request == title]
        under = {
            other for r in reports[1:] for each in r.sections if each.request == title for other in each.told_under
        }
        return Section(
            request=title,
            text=texts[title],
            entries=tuple(item.entry for item in items if item.request == title and item.in_full),
            headlines=tuple(item.entry for item in items if item.request == title and not item.in_full),
            already_told=sum(section.already_told for section in own) + repeats.count(title),
            told_under=tuple(other for other in texts if other in under & used),
            dropped=sum(section.dropped for section in own),
        )

    return tuple(map(merged, texts))
