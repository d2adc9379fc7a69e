"""Moodle: `<name>_<participant id>_assignsubmission_<plugin>`, as a folder or a file's prefix."""

import re
from typing import NamedTuple

from grader.handins import Handin
from grader.intake.attempts import Attempt
from grader.intake.layouts.top import Top, renamed

_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d*))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", re.DOTALL
)


class Name(NamedTuple):
    name: str
    participant: str  # the default group has no id, and goes by its name
    file: str


def parse(name: str) -> Name | None:
    match = _NAME.fullmatch(name)
    if match is None or not (participant := match["id"] or match["name"]):
        return None
    return Name(match["name"], participant, match["file"] or "")


def recognised(top: Top) -> set[str]:
    return {name for name in top if parse(name)}


def read(top: Top) -> list[Attempt]:
    attempts: dict[str, Attempt] = {}
    for name, group in top.items():
        if parsed := parse(name):
            owner = f"{parsed.name}_{parsed.participant}"
            handin = Handin(student=parsed.participant, name=parsed.name, layout="moodle")
            attempt = attempts.setdefault(owner, Attempt(handin=handin, owner=owner))
            attempt.take(group, renamed(group, parsed.file))
    return list(attempts.values())
