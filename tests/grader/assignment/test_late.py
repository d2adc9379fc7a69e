from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.late import LatePolicy


def policy(deadline="2026-09-14 23:59", timezone="America/New_York", **fields):
    return LatePolicy(deadline=deadline, timezone=timezone, **fields)


@pytest.mark.parametrize(
    ("deadline", "submitted", "days"),
    [
        ("2026-09-14 23:59", "2026-09-14 23:59:59", 0),
        ("2026-09-14", "2026-09-14 23:59:59", 0),
        ("2026-09-14", "2026-09-15 00:00:00", 1),
        ("14 Sep 2026 5pm", "2026-09-14 17:00:01", 1),
        ("2026-09-14 17:00", "2026-09-14T21:00Z", 0),
        ("2026-09-14 17:00 UTC+8", "2026-09-14T09:01Z", 1),
        ("2026-09-14 17:00 UTC", "2026-09-14T17:01Z", 1),
        # The clocks go back on 1 November, so the first late day lasts 25 hours...
        ("2026-10-31 17:00", "2026-11-01T17:00-05:00", 1),
        ("2026-10-31 17:00", "2026-11-01T17:01-05:00", 2),
        # ...and forward on 8 March, so it lasts 23.
        ("2026-03-07 17:00", "2026-03-08T17:00-04:00", 1),
        ("2026-03-07 17:00", "2026-03-08T17:01-04:00", 2),
        # In the hour that comes twice, the doubt goes to the student.
        ("2026-11-01 01:30", "2026-11-01T01:20-05:00", 0),
        ("2026-11-01 01:30", "2026-11-01 01:45", 0),
        ("2026-11-01 01:30", "2026-11-01T01:45-05:00", 1),
    ],
)
def test_days_late(deadline, submitted, days):
    assert policy(deadline).lateness(datetime.fromisoformat(submitted)).days == days


@settings(derandomize=True, database=None, deadline=None)
@given(
    zone=st.sampled_from(["Europe/London", "America/New_York", "Australia/Lord_Howe"]),
    day=st.dates(datetime(2026, 2, 20).date(), datetime(2026, 11, 5).date()),
    minutes=st.integers(-3000, 60_000),
)
def test_with_a_midnight_deadline_days_late_are_calendar_days(zone, day, minutes):
    late = policy(str(day), zone)
    submitted = datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(minutes=minutes)
    expected = max(0, (submitted.astimezone(late.zone).date() - day).days)
    assert late.lateness(submitted).days == expected


def test_grace_forgives_but_does_not_move_later_days():
    late = policy("2026-09-14 17:00", grace="15 minutes")
    times = [
        datetime(2026, 9, 14, 17, 15),
        datetime(2026, 9, 14, 17, 16),
        datetime(2026, 9, 15, 17, 5),
    ]
    assert [late.lateness(time).days for time in times] == [0, 1, 2]


@pytest.mark.parametrize("cutoff", ["2 days", "2026-11-01"])
def test_the_cutoff_moves_with_an_extension(cutoff):
    late = policy("2026-10-30", cutoff=cutoff)
    assert late.lateness(datetime(2026, 11, 1, 23, 59)) == (2, False)
    assert late.lateness(datetime(2026, 11, 2, 0, 1)) == (3, True)
    extended = late.later_deadline("3 days")
    assert late.lateness(datetime(2026, 11, 4, 23, 59), extended) == (2, False)
    assert late.lateness(datetime(2026, 11, 5, 0, 1), extended) == (3, True)


@pytest.mark.parametrize(
    ("text", "points"),
    [("10%", 40), ("10% of score", 16), ("2,5 points", 5), ("50%", 80), ("0", 0)],
)
def test_two_days_penalty_on_80_of_200(text, points):
    assert policy(penalty_per_day=text).penalty(2, 80, 200) == points


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "asia/shanghai", "UTC+8", "+08:00"])
def test_spellings_of_a_zone(zone):
    assert policy("2026-09-14 20:00", zone).due == datetime(2026, 9, 14, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        ("timezone", "CST", "not a time zone"),
        ("timezone", "Shanghai", "Asia/Shanghai"),
        ("deadline", "03/04/2026", "4 March or 3 April"),
        ("deadline", "September 2026", "a month and a day"),
        ("deadline", "14 September", "year"),
        ("deadline", "2026-02-30", "not a date"),
        ("deadline", "2026-09-14 17:00 EST", "on EDT"),
        ("grace", "15", "15 minutes"),
        ("penalty_per_day", "0.1", "10%"),
        ("penalty_per_day", "110%", "more than 100%"),
        ("cutoff", "2026-09-01", "before the deadline"),
    ],
)
def test_what_is_unclear_is_refused_by_field(field, text, message):
    with pytest.raises(ValueError, match=f"`{field}`: .*{message}"):
        policy(**{field: text})
