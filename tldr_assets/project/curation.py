"""Pinning, dropping, annotating and splitting stories. An edit shows in the reports once its day is built again.

An `article` is a link, an id or a title, and stands for the story that it is in.
"""

from collections.abc import Sequence
from typing import get_args

from tldr_assets.briefing.edits import Action, Edit
from tldr_assets.digest import digest
from tldr_assets.errors import InputError, NotFoundError
from tldr_assets.project.citations import choose
from tldr_assets.project.finding import Found, find_article, read_day, story_of
from tldr_assets.project.folder import Project
from tldr_assets.project.reading import Day, day_range
from tldr_assets.project.scoring import scores_of
from tldr_assets.stores.edits import EditLog
from tldr_assets.tables.intake import CONTENT
from tldr_assets.tables.matching import REQUESTS
from tldr_assets.tables.stories import REPORT_ENTRIES

ACTIONS: tuple[Action, ...] = get_args(Action)
_LONGEST_NOTE = 2000


def pin(
    project: Project, article: str, *, reader: str | None = None, request: str | None = None, day: Day = None
) -> Edit:
    """Show the story first and in full, quoting this article. The request is by default the closest."""
    found, reader, requests = _locate(project, article, reader, day)
    if request:
        title = choose(request, requests, f"request of {reader}'s")
    else:
        title = scores_of(project, found, reader)[0].request
    return _make(project, found, Edit("pin", found.day, found.content_id, reader, title), replacing=("pin", "drop"))


def drop(project: Project, article: str, *, reader: str | None = None, day: Day = None) -> Edit:
    """Leave the story out, and later days' repeats of it too."""
    found, reader, _ = _locate(project, article, reader, day)
    return _make(project, found, Edit("drop", found.day, found.content_id, reader), replacing=("pin", "drop"))


def annotate(project: Project, article: str, note: str, *, reader: str | None = None, day: Day = None) -> Edit:
    """Print a note under the story's entry, in place of any earlier note."""
    note = " ".join(note.encode(errors="replace").decode().split())
    if not 0 < len(note) <= _LONGEST_NOTE:
        raise InputError(f"A note has from 1 to {_LONGEST_NOTE:,} characters; this one has {len(note):,}")
    found, reader, _ = _locate(project, article, reader, day)
    story_id, members = story_of(project, found)
    shown = read_day(project, REPORT_ENTRIES, found.day, "reader", "story_id").filter(reader=reader, story_id=story_id)
    if shown.is_empty() and not _on_story(project, found, members, reader, ("pin",)):
        raise InputError(f"That story is not in {reader}'s report for {found.day}; pin it first")
    return _make(project, found, Edit("annotate", found.day, found.content_id, reader, note), replacing=("annotate",))


def split(project: Project, articles: Sequence[str] | str, *, day: Day = None) -> list[Edit]:
    """Take articles out of their story to form another, for every reader. Their reprints go with them."""
    found = [find_article(project, one, day) for one in ([articles] if isinstance(articles, str) else articles)]
    if not found:
        raise InputError("Name the articles to split off")
    day, leaving = found[0].day, sorted({one.content_id for one in found})
    _, members = story_of(project, found[0])
    if any(one.day != day or one.content_id not in members for one in found):
        raise InputError("Those articles are not in one story")
    reprint_of = dict(read_day(project, CONTENT, day, "content_id", "reprint_of").rows())
    if {reprint_of.get(one) or one for one in members} == {reprint_of[one] or one for one in leaving}:
        raise InputError("That is the whole story, reprints included, so there is nothing to split it from")
    edits = [Edit("split", day, content_id, text=digest(*leaving)) for content_id in leaving]
    EditLog(project.lake).record(made=edits)
    return edits


def undo(project: Project, action: Action, article: str, *, reader: str | None = None, day: Day = None) -> list[Edit]:
    """Take back that kind of edit from the article's story, whichever of its articles the edit named."""
    if action not in ACTIONS:
        raise InputError(f"An edit is one of {', '.join(ACTIONS)}, not “{action}”")
    if action == "split":
        found, reader = find_article(project, article, day), ""
    else:
        found, reader, _ = _locate(project, article, reader, day)
    undone = _on_story(project, found, story_of(project, found)[1], reader, (action,))
    if not undone:
        raise NotFoundError(f"That story of {found.day} has no `{action}` to undo{f' for {reader}' if reader else ''}")
    EditLog(project.lake).record(undone=undone)
    return undone


def list_edits(project: Project, *, reader: str | None = None, start: Day = None, end: Day = None) -> list[Edit]:
    """Those in force, oldest first. A split is every reader's."""
    first, last = day_range(start, end)
    edits = [edit for edit in EditLog(project.lake).in_force() if first <= edit.day <= last]
    if reader:
        names = {each.name for each in project.roster.readers} | {edit.reader for edit in edits if edit.reader}
        reader = choose(reader, sorted(names), "reader")
    return [edit for edit in edits if not reader or edit.reader in {"", reader}]


def _locate(project: Project, article: str, reader: str | None, day: Day) -> tuple[Found, str, list[str]]:
    """The article, and the reader with the requests that they had on its day."""
    found = find_article(project, article, day)
    requests = read_day(project, REQUESTS, found.day, "reader", "request")
    reader = choose(reader, requests["reader"].unique().sort().to_list(), f"reader of {found.day}")
    return found, reader, requests.filter(reader=reader)["request"].to_list()


def _on_story(project: Project, found: Found, members: list[str], reader: str, actions: Sequence[Action]) -> list[Edit]:
    edits = list_edits(project, start=found.day, end=found.day)
    return [edit for edit in edits if edit.action in actions and edit.reader == reader and edit.content_id in members]


def _make(project: Project, found: Found, edit: Edit, *, replacing: Sequence[Action]) -> Edit:
    replaced = _on_story(project, found, story_of(project, found)[1], edit.reader, replacing)
    if replaced != [edit]:
        EditLog(project.lake).record(made=[edit], undone=replaced)
    return edit
