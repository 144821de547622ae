"""Dates in any usual spelling, and the day that they put an item on."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tldr_assets.errors import InputError
from tldr_assets.settings.intake import DateOrder as DateOrder

_NUMERIC = re.compile(r"(?<![\d:./+-])(\d{1,2})([./ -]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})[-_/.年] ?(\d{1,2})[-_/.月] ?(\d{1,2})(?!\d)日?")
_COMPACT = re.compile(r"(?<!\d)((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)")
_NO_DATE = re.compile(r"|n/?a|#n/a|n\.?d\.?|na[nt]|null|none|unknown|undated|[-–—?]+|0+|0000-00-00.*", re.IGNORECASE)
# What Unix, Excel, Windows, SQL Server and others write when they have no date.
_PLACEHOLDERS = {"1970-01-01", "1969-12-31", "1900-01-01", "1899-12-30", "1899-12-31", "1753-01-01", "1601-01-01"}
_EXCEL_EPOCH = datetime.combine(date(1899, 12, 30), time())
_ZONE_HOURS = {
    "UT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2, "IST": 5.5,
    "SGT": 8, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "HST": -10,
}  # fmt: skip
_ZONE_NAMES = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}


class Dated(NamedTuple):
    """A date as given: in UTC if it had a zone, else naive. With none, `note` may say why."""

    moment: datetime | None = None
    note: str | None = None

    def believed(self, zone: ZoneInfo, today: date) -> "Dated":
        """The moment in the project's zone, unless it is a placeholder or lies after today."""
        if not self.moment:
            return self
        given = self.moment.date()
        if given.year < 1000 or given.isoformat() in _PLACEHOLDERS:
            return Dated(note=f"dated {given}, a placeholder")
        if given.year <= today.year + 1:
            local = self.moment.astimezone(zone) if self.moment.tzinfo else self.moment.replace(tzinfo=zone)
            if local.date() <= today:
                return Dated(local)
        return Dated(note=f"dated {given}, in the future")


def read_date(value: object, order: Callable[[], DateOrder | None]) -> Dated:
    """`order` is asked only about a date such as 01/02/2025, since answering can take a pass over the file."""
    text = "" if value is None else " ".join(str(value).split())
    if _NO_DATE.fullmatch(text):
        return Dated()
    try:
        if len(text) > 100:
            raise ValueError
        if not (moment := _from_number(text) if re.fullmatch(r"\d+(\.\d+)?", text) else _from_text(text, order)):
            return Dated(note=f"dated {text}, which names no day")
        return Dated(moment.astimezone(UTC) if moment.tzinfo and 1 < moment.year < 9999 else moment)
    except (ValueError, OverflowError, OSError):
        raise InputError(f"has a date that can't be read, {text[:60]!r}; write it as 2025-03-31") from None


def settle_order(values: Iterable[object]) -> DateOrder | None:
    """The order that a file's dates prove, if some do and none disagree."""
    proved: set[DateOrder] = set()
    for value in values:
        if isinstance(value, str) and (found := _NUMERIC.search(value[:100])):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                proved.add("day-first" if first > 12 else "month-first")
    return proved.pop() if len(proved) == 1 else None


def folder_day(origin: str) -> date | None:
    """The date in the innermost folder name that has one; 2025/03/10 may be three folders."""
    folders = origin.rpartition("/")[0]
    found = [match for pattern in (_YEAR_FIRST, _COMPACT) for match in pattern.finditer(folders)]
    for match in sorted(found, key=lambda match: -match.start()):
        with suppress(ValueError):
            return date(*map(int, match.groups()))
    return None


def _from_number(text: str) -> datetime | None:
    digits = len(text.partition(".")[0])
    if digits == 4:
        return None
    if digits == 5:
        return _EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86_400))
    if digits in (8, 12, 14) and text.startswith(("19", "20")):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:].partition('.')[0] or '00'}")
    if digits < 9:
        raise ValueError
    # Unix time, in seconds or in thousandths, millionths or billionths of one.
    return datetime.fromtimestamp(float(text) / 1000 ** ((digits - 8) // 3), UTC)


def _from_text(text: str, order: Callable[[], DateOrder | None]) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)

    from dateutil import parser

    day_first = False
    if _YEAR_FIRST.search(text):
        text = _YEAR_FIRST.sub(r"\1-\2-\3", text, count=1)
    elif found := _NUMERIC.search(text):
        first, second = int(found[1]), int(found[3])
        day_first = first > 12
        if first != second and max(first, second) <= 12:
            if not (settled := order()):
                raise InputError(
                    f"has the date {found[0]}, and the file doesn't show whether the day or the month comes first; "
                    "set `date_order` under `intake` in tldr.yaml to day-first or month-first"
                )
            day_first = settled == "day-first"
        text = text.replace(found[0], f"{first}/{second}/{found[4]}", 1)
    # dateutil reads GMT+2 as POSIX does, two hours behind; people mean ahead.
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)|\(.*\)$", "", text)
    # Parts that the text lacks are taken from the default, so two defaults show whether it lacks any.
    one, other = (
        parser.parse(text, default=datetime.combine(default, time()), dayfirst=day_first, tzinfos=_zone)
        for default in (date(2000, 1, 1), date(2004, 3, 3))
    )
    return one if one.date() == other.date() else None


def _zone(name: str | None, offset: int | None) -> ZoneInfo | int | None:
    if offset is not None or name is None:
        return offset
    if name in _ZONE_NAMES:
        return ZoneInfo(_ZONE_NAMES[name])
    if name not in _ZONE_HOURS:
        raise InputError(f"has a date in an unknown time zone, {name}; give its offset, such as +02:00")
    return int(_ZONE_HOURS[name] * 3600)
