"""When an edition is due: once on each of the reader's days, by their own calendar."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from tldr_assets.settings.clock import EVERY_DAY
from tldr_assets.settings.readers import Reader

# An hour just before midnight must outlast the wait for the next delivery.
_GRACE = timedelta(hours=1)


def due_day(reader: Reader, zone: ZoneInfo, last: date | None, now: datetime) -> date | None:
    """The day whose edition should go now. A day that was missed is not made up: the next edition covers it."""
    today = now.astimezone(zone).date()
    for day in (today, today - timedelta(1)):
        hour = _hour_on(day, reader, zone)
        if _is_open(day, reader, last) and hour <= now and (day == today or now < hour + _GRACE):
            return day
    return None


def next_due(reader: Reader, zone: ZoneInfo, last: date | None, now: datetime) -> datetime | None:
    """None for a reader who has no days."""
    start = max(now.astimezone(zone).date(), last or date.min)
    days = (start + timedelta(ahead) for ahead in range(8))
    return next((_hour_on(day, reader, zone).astimezone(zone) for day in days if _is_open(day, reader, last)), None)


def _is_open(day: date, reader: Reader, last: date | None) -> bool:
    return EVERY_DAY[day.weekday()] in reader.days and (last is None or last < day)


def _hour_on(day: date, reader: Reader, zone: ZoneInfo) -> datetime:
    """An hour that the clocks skip comes after the change, and one that they repeat comes the first time."""
    return datetime.combine(day, reader.hour, zone).astimezone(UTC)
