"""The record of who handed in what, as the download tells it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Layout = Literal["plain", "canvas", "moodle", "blackboard", "brightspace", "gradescope", "git"]


class Person(Struct, kw_only=True):
    id: str
    name: str = ""
    aliases: list[str] = []  # other ids of the same person, such as an email address


class Handin(Struct, kw_only=True):
    """The one attempt that is graded for a student or a group."""

    student: str  # unique in a run, and the key that the LMS's gradebook uses where it has one
    name: str = ""
    aliases: list[str] = []
    members: list[Person] = []  # everyone who shares this grade, when the download says
    layout: Layout = "plain"
    submitted: datetime | None = None  # naive when the download gives no time zone
    marked_late: bool = False  # the LMS says late, with or without a time
    attempt: int = 1  # which attempt was taken, from 1...
    attempts: int = 1  # ...of how many
    pinned: bool = False  # staff chose this attempt, so later downloads do not replace it
    sources: list[str] = []  # the download's entries that make up this attempt
    notes: list[str] = []  # for staff
    submission: str = ""  # the digest of its packed files
    problem: str | None = None  # why those cannot be graded


class Unused(Struct):
    """An entry of the download that is part of no graded attempt."""

    path: str
    reason: str
    needs_attention: bool = False  # it may be somebody's work


class Manifest(Struct, kw_only=True):
    """Accounts for every entry of a download."""

    handins: list[Handin] = []
    unused: list[Unused] = []
