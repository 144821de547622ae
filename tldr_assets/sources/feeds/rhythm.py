"""Telling a feed that has stopped from one that is merely quiet, by its own past."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from itertools import accumulate, pairwise

# How many items came in each hour, counted from 1970 in UTC. Documents have texts for keys.
Arrivals = dict[str, int]

_HOURS_KEPT = 200  # over a week, even of a feed that never rests
_ENOUGH_ITEMS = 10
# Items at random times leave a gap longer than the longest of twenty, plus three usual ones, about once in 400.
_USUAL_GAPS_OF_GRACE = 3
_WEEK = 168
_FIRST_SATURDAY = 48  # 1970 began on a Thursday


def with_arrivals(arrivals: Arrivals, moments: Iterable[datetime]) -> Arrivals:
    """Items fill in the time since the last arrival, when nobody may have been looking, but never earlier time."""
    last = max(map(int, arrivals), default=0)
    counted = Counter(arrivals) + Counter(str(max(_hour(moment), last)) for moment in moments)
    return {hour: counted[hour] for hour in sorted(counted, key=int)[-_HOURS_KEPT:]}


def silent_since(arrivals: Arrivals, now: datetime) -> datetime | None:
    """When the last item came, if the silence since is longer than a day and than any that the feed has had.

    Weekends don't count against a feed that has never posted on one.
    """
    if (items := sum(arrivals.values())) < _ENOUGH_ITEMS:
        return None
    hours = sorted(map(int, arrivals))
    rests = not any(_is_weekend(hour) for hour in hours)
    # The oldest tenth is left out, or one post pinned years ago would excuse any silence.
    so_far = accumulate(arrivals[str(hour)] for hour in hours)
    hours = [hour for hour, total in zip(hours, so_far, strict=True) if total > items / 10]
    *past, present = (_working_hours(hour) if rests else hour for hour in (*hours, _hour(now)))
    longest = max([24, *(later - earlier for earlier, later in pairwise(past))])
    usual = (past[-1] - past[0]) / items
    is_silent = present - past[-1] > longest + _USUAL_GAPS_OF_GRACE * usual
    return datetime.fromtimestamp(hours[-1] * 3600, now.tzinfo) if is_silent else None


def _hour(moment: datetime) -> int:
    return int(moment.timestamp() // 3600)


def _is_weekend(hour: int) -> bool:
    """From Saturday 08:00 to Sunday 20:00 UTC, when it is the weekend nearly everywhere."""
    return 8 <= (hour - _FIRST_SATURDAY) % _WEEK < 44


def _working_hours(hour: int) -> int:
    """A clock that stands still on Saturdays and Sundays."""
    weeks, since_saturday = divmod(hour - _FIRST_SATURDAY, _WEEK)
    return weeks * (_WEEK - 48) + max(since_saturday - 48, 0)
