"""A student's final grade: the raw result with everything that staff applied to it."""

from msgspec import Struct

from grader.handins import Handin, Person
from grader.results import Result


class Adjustment(Struct):
    """One step from the raw score to the final one, as the student is told it."""

    description: str  # "2 days late", "writeup, marked by hand", "Extension to ..."
    points: float  # the change that it made; 0 for a mere explanation


class Grade(Struct, kw_only=True):
    handin: Handin
    result: Result
    status: str  # a result's status; an override can make any result "graded"
    score: float | None  # None when withheld
    max_score: float  # manual parts included
    part_scores: dict[str, float | None]  # manual parts included, before any late penalty
    adjustments: list[Adjustment] = []
    comments: list[str] = []  # from staff, for the student
    attention: list[str] = []  # staff only: every reason for a person to look at this grade


class RosterCheck(Struct, kw_only=True):
    absent: list[Person] = []  # enrolled, but handed in nothing
    not_enrolled: list[str] = []  # handed in, but not on the roster
