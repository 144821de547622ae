"""The data behind small charts."""

from collections.abc import Collection
from datetime import date, timedelta


def each_day(days: Collection[date], most: int) -> list[date]:
    """From the first to the last, those between included, so that a silence takes up room."""
    span = min((max(days) - min(days)).days + 1, most) if days else 0
    return [max(days) - timedelta(back) for back in reversed(range(span))]
