"""Ratings and evaluation keys from files, in any format that articles come in."""

from collections.abc import Callable, Iterable
from datetime import MAXYEAR, MINYEAR, date, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from tldr_assets.errors import InputError
from tldr_assets.project.evaluation import Key, add_keys
from tldr_assets.project.feedback import KINDS, Added, Feedback, Kind, add_feedback
from tldr_assets.project.folder import Project
from tldr_assets.sources.dates import read_date, settle_order
from tldr_assets.sources.formats import read_records
from tldr_assets.sources.records import InputFile, Record, Refusal, Shape, as_number, field_name

# Each field's names, as `field_name` spells them. The first that has a value is used.
_SPELLINGS = {
    "article": "contentid url link id externalid article content title headline",
    "reader": "reader user",
    "request": "request",
    "kind": "rating kind feedback verdict",
    "score": "score relevance",
    "text": "text",
    "day": "day date",
    "given_at": "givenat givenon ratedat ratedon clickedat",
}
_FIELDS = {field: names.split() for field, names in _SPELLINGS.items()}
_SHAPE = Shape(
    known=frozenset(name for names in _FIELDS.values() for name in names),
    needed=frozenset(_FIELDS["article"]),
    hint="with a column such as url, title or id",
)
_ONLY_IN_EXPORTS = ("storyid", "margin")
_WORDS = (
    "useful relevant yes true up",
    "notrelevant irrelevant notuseful no false down",
    "alreadyknew knew known",
    "click clicked",
)
_KINDS = {word: kind for kind, words in zip(KINDS, _WORDS, strict=True) for word in words.split()}

Item = TypeVar("Item")
Row = dict[str, str]


def kind_named(word: str) -> Kind:
    if kind := _KINDS.get(field_name(word)) or {"1": KINDS[0], "0": KINDS[1], "-1": KINDS[1]}.get(word):
        return kind
    raise InputError(f"The rating “{word}” is not one of: {', '.join(kind.replace('_', ' ') for kind in KINDS)}")


def add_feedback_file(project: Project, path: Path, reader: str | None = None) -> tuple[Added, list[Refusal]]:
    """Where there is a `rating` column, a row without one is skipped: so an export of entries can be filled in."""
    sheet = _Sheet(project, path)
    if sheet.is_export and not sheet.has_ratings:
        raise InputError(f"{path.name} is an export, whose `score` is the match's. Add a column named `rating`.")

    def feedback(row: Row) -> Feedback | None:
        if sheet.has_ratings and "kind" not in row:
            return None
        return Feedback(
            kind=kind_named(row["kind"]) if sheet.has_ratings else None,
            score=None if sheet.has_ratings else _score(row),
            article=row.get("article"),
            reader=row.get("reader", reader),
            request=row.get("request"),
            day=sheet.day(row),
            given_at=sheet.moment(row.get("given_at")),
        )

    return sheet.add(feedback, partial(add_feedback, project))


def add_keys_file(project: Project, path: Path) -> tuple[Added, list[Refusal]]:
    sheet = _Sheet(project, path)

    def key(row: Row) -> Key:
        score = _score(row)
        return Key(
            request=row.get("request", ""),
            article=row.get("article", ""),
            reader=row.get("reader"),
            score=1.0 if score is None else score,
            text=row.get("text", ""),
            day=sheet.day(row),
        )

    return sheet.add(key, partial(add_keys, project))


def _score(row: Row) -> float | None:
    try:
        return as_number(row["score"]) if "score" in row else None
    except ValueError:
        raise InputError(f"The score “{row['score']}” is not a number from 0 to 1") from None


class _Sheet:
    def __init__(self, project: Project, path: Path) -> None:
        self._file, self._zone = InputFile.at(path), project.zone
        self._rows: list[tuple[str, Row]] = []
        self._refusals: list[Refusal] = []
        self.has_ratings = self.is_export = False
        for record in read_records(self._file, _SHAPE):
            if not isinstance(record, Record):
                self._refusals.append(record)
                continue
            given = {
                field_name(name): "" if value is None else str(value).strip() for name, value in record.fields.items()
            }
            if not given.keys().isdisjoint(_ONLY_IN_EXPORTS):
                self.is_export, given["score"] = True, ""  # ours, and nobody's judgement
            self.has_ratings |= not given.keys().isdisjoint(_FIELDS["kind"])
            row = {field: given[name] for field, names in _FIELDS.items() for name in names[::-1] if given.get(name)}
            self._rows.append((record.place, row))
        dates = (row.get(field) for _, row in self._rows for field in ("day", "given_at"))
        self._order = settle_order(dates) or project.settings.intake.date_order

    def moment(self, text: str | None) -> datetime | None:
        moment = read_date(text, lambda: self._order).moment
        if moment and not MINYEAR < moment.year < MAXYEAR:  # a placeholder, which no other zone can hold
            return None
        return moment.astimezone(self._zone) if moment and moment.tzinfo else moment

    def day(self, row: Row) -> date | None:
        moment = self.moment(row.get("day"))
        return moment.date() if moment else None

    def add(
        self, parse: Callable[[Row], Item | None], add: Callable[[Iterable[Item]], Added]
    ) -> tuple[Added, list[Refusal]]:
        places, items, refusals = [], [], list(self._refusals)
        for place, row in self._rows:
            try:
                if item := parse(row):
                    places.append(place)
                    items.append(item)
            except InputError as error:
                refusals.append(Refusal(self._file.origin, place, str(error)))
        added = add(items)
        return added, refusals + [Refusal(self._file.origin, places[at], str(why)) for at, why in added.refused.items()]
