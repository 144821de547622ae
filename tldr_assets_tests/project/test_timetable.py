from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import ValidationError

from tldr_assets.project.timetable import due_day, next_due
from tldr_assets.settings.readers import Reader

BERLIN = ZoneInfo("Europe/Berlin")


def deliveries(reader, zone, first, days):
    """When each day's edition goes, if deliveries run every five minutes."""
    sent, start = {}, datetime.combine(first, time(), zone).astimezone(UTC)
    for tick in range(days * 288):
        now = start + timedelta(minutes=5 * tick)
        if day := due_day(reader, zone, max(sent, default=first - timedelta(1)), now):
            assert day not in sent
            sent[day] = now
    return sent


def test_seven_in_berlin_follows_the_clock_change():
    sent = deliveries(Reader(name="a"), BERLIN, date(2026, 3, 28), 3)
    assert [(at.day, at.hour, at.minute) for at in sent.values()] == [(28, 6, 0), (29, 5, 0), (30, 5, 0)]


@given(
    st.sampled_from(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "America/Havana"]),
    st.sampled_from([date(2026, 3, 7), date(2026, 3, 28), date(2026, 4, 3), date(2026, 9, 5), date(2026, 10, 24)]),
    st.times().map(lambda at: at.replace(second=0, microsecond=0, fold=0)),
)
@example("Europe/Berlin", date(2026, 3, 28), time(2, 30))
@example("Europe/Berlin", date(2026, 10, 24), time(2, 30))
@example("America/Santiago", date(2026, 4, 3), time(23, 58))
def test_any_hour_gives_one_edition_a_day_across_clock_changes(zone, first, hour):
    sent = deliveries(Reader(name="a", hour=hour), ZoneInfo(zone), first, 4)
    assert list(sent)[:3] == [first + timedelta(ahead) for ahead in range(3)]


def test_a_missed_day_is_not_made_up_before_the_next_hour():
    reader, friday = Reader(name="a", days="weekdays"), date(2026, 3, 6)
    tuesday = datetime(2026, 3, 10, 6, tzinfo=BERLIN)
    assert due_day(reader, BERLIN, friday, tuesday) is None
    assert next_due(reader, BERLIN, friday, tuesday) == tuesday.replace(hour=7)
    assert next_due(reader, BERLIN, friday, datetime(2026, 3, 6, 9, tzinfo=BERLIN)).day == 9


@pytest.mark.parametrize("days", ["Mon-Fri", "weekdays", "Monday to Friday", ["mon", "Tues", "wed–fri"], "fr, mo-th"])
def test_days_are_read_as_people_write_them(days):
    assert Reader(name="a", days=days).days == ("monday", "tuesday", "wednesday", "thursday", "friday")


@pytest.mark.parametrize(("hour", "meant"), [("7", 7), ("07:00", 7), ("7.00", 7), ("7 PM", 19), ("12am", 0)])
def test_hours_are_read_as_people_write_them(hour, meant):
    assert Reader(name="a", hour=hour).hour == time(meant)


@pytest.mark.parametrize(
    "detail", [{"hour": "25"}, {"days": "s"}, {"zone": "Berlin time"}, {"webhook": "https://chat.example/SECRET"}]
)
def test_a_wrong_detail_is_named(detail):
    with pytest.raises(ValidationError, match="should be") as raised:
        Reader(name="a", **detail)
    assert "SECRET" not in str(raised.value)
