"""The record of one graded submission, before late penalties and adjustments.

Fields marked "staff only" may hold hidden data, or text that student code made from it.
Every other field is safe to show to the student.
"""

from typing import Literal

from msgspec import Struct

FORMAT = 1

CheckStatus = Literal["passed", "failed", "error", "timeout", "memory", "missing", "grader_error"]
ResultStatus = Literal["graded", "needs_attention", "grader_error"]


class Location(Struct, frozen=True):
    """A line of the student's own code."""

    file: str
    line: int  # counted from the top of the cell, in a notebook
    cell: int | None = None  # counts every cell of a notebook, from 1
    text: str = ""

    def __str__(self) -> str:
        cell = "" if self.cell is None else f", cell {self.cell}"
        return f"{self.file}{cell}, line {self.line}"


class CheckResult(Struct, kw_only=True, omit_defaults=True, gc=False):
    id: str
    part: str
    title: str
    hidden: bool
    status: CheckStatus
    score: float
    max_score: float
    diagnosis: str | None
    # The rest is staff only when the check is hidden.
    message: str  # what went wrong, with expected against got; empty after a pass
    call: str = ""  # the last call made, with its arguments
    location: Location | None = None  # where the code raised, or else where the part begins
    output: str = ""  # what the code printed


class PartResult(Struct, kw_only=True):
    name: str
    score: float
    max_score: float
    diagnosis: str | None = None  # the one likeliest cause of the lost points
    stand_ins: list[str] = []  # broken helpers that a correct one replaced for this part
    notes: list[str] = []  # deductions, follow-through and remarks on shapes, as sentences
    fingerprint: str = ""  # staff only: equal for students with the same wrong outputs


class Provenance(Struct, frozen=True):
    """Everything that a score depends on. A result is regraded when any of it changes."""

    submission: str = ""
    assignment: str = ""
    grader: str = ""
    libraries: str = ""
    seed: str = ""  # a hash, because results travel further than run.json


class Result(Struct, kw_only=True):
    format: int = FORMAT
    student: str
    status: ResultStatus
    score: float | None  # None unless graded
    max_score: float  # of the checks that were run: no manual parts, no hidden ones in `check`
    notes: list[str] = []  # when the status is not "graded", the first one says why
    checks: list[CheckResult] = []
    parts: list[PartResult] = []
    file: str | None = None  # the file that was graded
    flags: list[str] = []  # staff only: reasons for a person to look at this submission
    missing_libraries: list[str] = []  # imported by the submission but not installed
    receipt: str = ""  # the hash that `grader submit` prints
    graded_at: str = ""
    provenance: Provenance = Provenance()


class Picture(Struct):
    """A drawing of the student's own result on public data."""

    part: str
    caption: str
    svg: str
