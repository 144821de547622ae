"""Zones, hours and days of the week, as people write them."""

import re
from datetime import time
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator

EVERY_DAY = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_GROUPS = {"daily": "mon-sun", "every day": "mon-sun", "weekdays": "mon-fri", "weekends": "sat-sun"}
_HOUR = re.compile(r"(\d\d?)(?:[:.](\d\d)(?::00)?)? *([ap]m)?", re.IGNORECASE)


def _spell_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        spelled = {known.casefold(): known for known in available_timezones()}
    if known := spelled.get(name.casefold().replace(" ", "_")):
        return known
    raise ValueError(f"should be an IANA time zone, such as Europe/Berlin, not {name!r}")


def _read_hour(given: Any) -> time:
    if found := _HOUR.fullmatch(str(given).strip()):
        hour, minute, half = int(found[1]), int(found[2] or 0), (found[3] or "").lower()
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return time(hour % 12 + 12 * (half == "pm") if half else hour, minute)
    raise ValueError(f"should be a time of day, such as 7 or 07:30, not {given!r}")


def _read_days(given: Any) -> tuple[str, ...]:
    text = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    chosen: set[int] = set()
    for part in filter(None, map(str.strip, text.casefold().split(","))):
        start, *end = re.split(r" *[-\N{EN DASH}] *| to ", _GROUPS.get(part, part), maxsplit=1)
        first, last = _weekday(start), _weekday(end[0] if end else start)
        chosen.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return tuple(EVERY_DAY[at] for at in sorted(chosen))


def _weekday(name: str) -> int:
    for at, day in enumerate(EVERY_DAY):
        if len(name) > 1 and f"{day}s".startswith(name):
            return at
    raise ValueError(f"should be days of the week, such as mon-fri or [mon, thu], not {name!r}")


Zone = Annotated[str, AfterValidator(_spell_zone)]
Hour = Annotated[time, BeforeValidator(_read_hour)]
Weekdays = Annotated[tuple[str, ...], BeforeValidator(_read_days)]
