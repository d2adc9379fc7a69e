"""The `late:` section of assignment.yaml, and the dates and durations that staff type."""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

_NUMBER = r"(\d{1,4}(?:[.,]\d+)?)"
_TERM = re.compile(rf"{_NUMBER}\s*(weeks?|w|days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|s)")
_DURATION = re.compile(rf"\+?(?:{_TERM.pattern}[\s,]*)+|0")
_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_PENALTY = re.compile(rf"{_NUMBER}\s*(%\s*of (?:the )?score|%|points?|pts?)|0")
_OFFSET = re.compile(r"(?:utc|gmt)?\s*(?:([+-])([01]?\d)(?::?([0-5]\d))?)?")
_DATE_EXAMPLE = "write it like 2026-09-14 23:59"


class Lateness(NamedTuple):
    days: int  # every day that has begun counts; 0 is on time
    past_cutoff: bool = False


class LatePolicy(Struct, kw_only=True, forbid_unknown_fields=True, dict=True):
    """Keeps what the instructor typed. Every moment that it returns is in UTC."""

    deadline: str
    timezone: str
    grace: str = "0"
    penalty_per_day: str = "0"
    cutoff: str | None = None

    def __post_init__(self) -> None:
        _field("timezone", lambda: self.zone)
        _field("deadline", lambda: self.due)
        _field("grace", lambda: _after(self.due, self.grace, self.zone))
        _field("penalty_per_day", lambda: self.penalty(1, 0, 0))
        _field("cutoff", lambda: self._closes)

    @cached_property
    def zone(self) -> tzinfo:
        return _read_zone(self.timezone)

    @cached_property
    def due(self) -> datetime:
        if not re.search(r"\d{4}", self.deadline):
            raise ValueError(f"`{self.deadline}` needs a year of four digits; {_DATE_EXAMPLE}")
        return _read_limit(self.deadline, self.zone)

    @cached_property
    def _closes(self) -> datetime | None:
        return None if self.cutoff is None else self.later_deadline(self.cutoff)

    def later_deadline(self, text: str) -> datetime:
        """The moment meant by a date, or by a time after the deadline such as `2 days`."""
        if _DURATION.fullmatch(text.lower()) or re.fullmatch(r"[+-]?\d{1,5}([.,]\d+)?", text):
            return _after(self.due, text, self.zone)
        moment = self._near_deadline(_read_limit(text, self.zone), text)
        if moment < self.due:
            raise ValueError(f"`{text}` is before the deadline, {self.show(self.due)}")
        return moment

    def handin_time(self, text: str) -> datetime:
        return self._near_deadline(self._placed(_read_date(text, self.zone)), text)

    def lateness(self, submitted: datetime, extended_to: datetime | None = None) -> Lateness:
        due, submitted = extended_to or self.due, self._placed(submitted)
        if submitted <= _after(due, self.grace, self.zone):
            return Lateness(0)
        # Days end at the deadline's time on the local clock, so one may last 23 or 25 hours.
        local_due = due.astimezone(self.zone)
        days = max(1, math.ceil((submitted - due) / timedelta(days=1)) - 1)
        while submitted > _latest(local_due + timedelta(days=days)):
            days += 1
        if self._closes is None:
            return Lateness(days)
        extension = local_due - self.due.astimezone(self.zone)
        closes = self._closes
        if extension:
            closes = _latest(closes.astimezone(self.zone) + extension)
        return Lateness(days, submitted > closes)

    def penalty(self, days: int, score: float, max_score: float) -> float:
        """The points that `days` of lateness take from `score`."""
        match = _PENALTY.fullmatch(self.penalty_per_day.lower())
        if match is None:
            raise ValueError(
                f"`{self.penalty_per_day}` is not like `10%`, `10% of score` or `5 points`"
            )
        amount, unit = float((match[1] or "0").replace(",", ".")), match[2] or ""
        if unit.startswith("%"):
            if amount > 100:
                raise ValueError(f"`{self.penalty_per_day}` is more than 100%")
            amount *= (score if unit.endswith("score") else max_score) / 100
        return min(score, days * amount)

    def show(self, moment: datetime) -> str:
        return self._placed(moment).astimezone(self.zone).strftime("%Y-%m-%d %H:%M %Z")

    def _placed(self, moment: datetime) -> datetime:
        """A hand-in's time. In an hour that the clock repeats, the student gets the earlier."""
        return min(_readings(moment if moment.tzinfo else moment.replace(tzinfo=self.zone)))

    def _near_deadline(self, moment: datetime, text: str) -> datetime:
        if abs(moment - self.due) > timedelta(days=300):
            raise ValueError(f"`{text}` reads as {self.show(moment)}, far from the deadline")
        return moment


def _field(name: str, read: Callable[[], object]) -> None:
    try:
        read()
    except (ValueError, OverflowError) as error:
        raise ValueError(f"`{name}`: {error}") from None


def _readings(moment: datetime) -> list[datetime]:
    return [moment.replace(fold=fold).astimezone(UTC) for fold in (0, 1)]


def _latest(moment: datetime) -> datetime:
    return max(_readings(moment))


def _after(start: datetime, duration: str, zone: tzinfo) -> datetime:
    """Days and weeks follow the local clock; hours and minutes are time that really passes."""
    if not _DURATION.fullmatch(duration.lower()):
        raise ValueError(f"`{duration}` is not a length of time like `15 minutes` or `2 days`")
    for amount, unit in _TERM.findall(duration.lower()):
        step = timedelta(seconds=float(amount.replace(",", ".")) * _SECONDS[unit[0]])
        start = _latest(start.astimezone(zone) + step) if unit[0] in "wd" else start + step
    return start


def _read_zone(text: str) -> tzinfo:
    import zoneinfo

    name = "utc-12" if text.lower() == "aoe" else text.lower()
    if name and (offset := _OFFSET.fullmatch(name)):
        size = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    # Abbreviations are refused: CST is in China and in Chicago, and EST has no summer time.
    if "/" in text:
        try:
            return zoneinfo.ZoneInfo(text.replace(" ", "_"))
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            pass
    from difflib import get_close_matches

    known = {key.lower(): key for key in zoneinfo.available_timezones() if "/" in key}
    if name in known:
        return zoneinfo.ZoneInfo(known[name])
    cities = [key for key in sorted(known) if key.endswith("/" + name.replace(" ", "_"))]
    example = [*cities, *get_close_matches(name, known, 1), "asia/shanghai"][0]
    raise ValueError(f"`{text}` is not a time zone's name, such as {known[example]} or UTC+8")


def _read_limit(text: str, zone: tzinfo) -> datetime:
    """A time by which work is due. A bare date and 23:59 both mean the end of that day."""
    moment = _read_date(text, zone, bare_time=(23, 59))
    if (moment.hour, moment.minute) == (23, 59):
        moment = moment.replace(second=59, microsecond=999_999)
    return _latest(moment)


def _read_date(text: str, zone: tzinfo, bare_time: tuple[int, int] | None = None) -> datetime:
    from dateutil import parser  # slow to import, and only needed with a late policy

    named_zones: list[str] = []

    def zone_of(name: str | None, offset: int | None) -> tzinfo:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        named_zones.extend([name] if name else [])
        return zone

    # dateutil reads UTC+8 as POSIX does, as eight hours behind.
    spelled = re.sub(r"(?i)(UTC|GMT)\s*(?=[+-]\d)", "", text)
    year_first = re.match(r"\D*\d{4}", spelled) is not None
    try:
        # What the text leaves out differs between the defaults, and so shows.
        first, refilled, day_first = (
            parser.parse(spelled, default=default, dayfirst=swap, tzinfos=zone_of)
            for default, swap in [
                (datetime(2000, 1, 1), False),
                (datetime(2004, 3, 2, 1), False),
                (datetime(2000, 1, 1), not year_first),
            ]
        )
    except (ValueError, OverflowError):
        raise ValueError(f"`{text}` is not a date; {_DATE_EXAMPLE}") from None
    if first.date() != refilled.date():
        raise ValueError(f"`{text}` needs a year, a month and a day; {_DATE_EXAMPLE}")
    if first != day_first:
        raise ValueError(
            f"`{text}` could be {first.day} {first:%B} or {day_first.day} {day_first:%B}; "
            f"write {first:%Y-%m-%d} or {day_first:%Y-%m-%d}"
        )
    if first.hour != refilled.hour:
        if bare_time is None:
            raise ValueError(f"`{text}` needs a time of day; {_DATE_EXAMPLE}")
        first = first.replace(hour=bare_time[0], minute=bare_time[1])
    if named_zones and named_zones[0] != first.tzname():
        raise ValueError(
            f"`{text}` says {named_zones[0]}, but `timezone` is on {first.tzname()} that day"
        )
    return first
