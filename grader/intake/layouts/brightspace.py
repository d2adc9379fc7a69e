"""Brightspace: `<user id>-<assignment id> - <name> - <date>`, as a folder or a file's prefix."""

import re
from datetime import datetime
from typing import NamedTuple

from grader.handins import Handin
from grader.intake.attempts import Attempt
from grader.intake.layouts.top import Top, renamed

_SEPARATOR = " - "
_IDS = re.compile(r"(\d+)-\d+")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_USERNAME = re.compile(r"[a-z0-9._@-]+|[A-Za-z]*\d+")
# The last two digits are the minutes: 115 PM is a quarter past one.
_TIME = re.compile(r"(.+?),?\s+(\d{1,2})[:_.]?(\d\d)(?:\s*([AP])\.?M\.?)?", re.IGNORECASE)
_DAY_FORMATS = ("%b %d %Y", "%d %b %Y", "%Y %m %d")


class Name(NamedTuple):
    ids: str
    user: str
    username: str
    name: str
    date: str
    file: str


def parse(name: str) -> Name | None:
    fields = name.split(_SEPARATOR)
    if (ids := _IDS.fullmatch(fields[0])) is None:
        return None
    for index, field in enumerate(fields[2:], 2):
        if _YEAR.search(field) and len(re.findall(r"\d+", field)) >= 3:
            person = fields[1:index]
            username = person.pop(0) if person[1:] and _USERNAME.fullmatch(person[0]) else ""
            file = _SEPARATOR.join(fields[index + 1 :])
            return Name(ids[0], ids[1], username, _SEPARATOR.join(person), field, file)
    return None


def parse_date(text: str) -> datetime | None:
    """The time in a name, or None if it is in another language or could be read in two ways."""
    if (match := _TIME.fullmatch(text)) is None:
        return None
    day = " ".join(re.findall(r"\d+|(?<![^\W\d])[^\W\d]{3}", match[1]))  # September is Sep
    clock, clock_format = f"{match[2]}:{match[3]}", "%H:%M"
    if match[4]:
        clock, clock_format = f"{clock} {match[4]}M", "%I:%M %p"
    for day_format in _DAY_FORMATS:
        try:
            return datetime.strptime(f"{day} {clock}", f"{day_format} {clock_format}")
        except ValueError:
            continue
    return None


def recognised(top: Top) -> set[str]:
    return {name for name in top if parse(name)}


def read(top: Top) -> list[Attempt]:
    attempts: dict[tuple[str, str], Attempt] = {}
    for name, group in top.items():
        if parsed := parse(name):
            key = (_owner(parsed), parsed.date)
            if key not in attempts:
                attempts[key] = _attempt(parsed)
            attempts[key].take(group, renamed(group, parsed.file))
    return list(attempts.values())


def _attempt(parsed: Name) -> Attempt:
    handin = Handin(student=parsed.user, name=parsed.name, layout="brightspace")
    handin.aliases = [parsed.username] if parsed.username else []
    handin.submitted = parse_date(parsed.date)
    if handin.submitted is None:
        handin.notes.append(f"The date “{parsed.date}” is not understood, so no time is recorded.")
    return Attempt(handin=handin, owner=_owner(parsed))


def _owner(parsed: Name) -> str:
    """A group's name may be followed by that of whichever member handed in."""
    return f"{parsed.ids}{_SEPARATOR}{parsed.name.partition(_SEPARATOR)[0]}"
