"""What a layout finds in a download, and the choice of one attempt for each student."""

import unicodedata
from typing import Literal

from msgspec import Struct

from grader.handins import Handin, Unused
from grader.intake.entries import Entry
from grader.intake.kinds import may_hold_code

Which = Literal["latest", "first"]


class Attempt(Struct, kw_only=True):
    handin: Handin
    # Who the entries' names say this is. One id with two owners is never taken for one student.
    owner: str
    files: list[Entry] = []  # under the names that the student gave them
    problem: str | None = None

    def take(self, sources: list[Entry], files: list[Entry]) -> None:
        self.handin.sources += [entry.name for entry in sources]
        self.files += files

    @property
    def has_code(self) -> bool:
        return any(may_hold_code(entry.parts[-1]) for entry in self.files)


def choose(attempts: list[Attempt], which: Which) -> tuple[list[Attempt], list[Unused]]:
    """One whole attempt for each owner, and the entries of the others."""
    by_owner: dict[tuple[str, str], list[Attempt]] = {}
    for attempt in attempts:
        by_owner.setdefault((attempt.handin.student, attempt.owner), []).append(attempt)
    chosen, unused = [], []
    for _, own in sorted(by_owner.items()):
        times = {attempt.handin.submitted for attempt in own} - {None}
        if ordered := len(times) == len(own):
            own.sort(key=lambda attempt: attempt.handin.submitted or 0)
        taken = own[0 if which == "first" else -1]
        chosen.append(taken)
        if len(own) > 1:
            unused += _set_others_aside(own, taken, ordered=ordered)
        elif which == "first" and taken.handin.attempt > 1:
            taken.handin.notes.append("The download does not hold the first attempt.")
    return chosen, unused


def _set_others_aside(own: list[Attempt], taken: Attempt, *, ordered: bool) -> list[Unused]:
    handin, unused = taken.handin, []
    handin.attempts = len(own)
    if not ordered:
        taken.problem = f"The download does not show the order of these {len(own)} attempts."
    for number, attempt in enumerate(own, 1):
        if attempt is taken:
            handin.attempt = number
            continue
        overlooked = attempt.has_code and not taken.has_code
        if overlooked:
            handin.notes.append(f"This attempt holds no code, but attempt {number} does.")
        reason = f"attempt {number} of {len(own)} by {handin.student}; another one was taken"
        unused += [Unused(name, reason, overlooked) for name in attempt.handin.sources]
    return unused


def keep_apart(attempts: list[Attempt]) -> None:
    """Make ids distinct, even on a disk that ignores case and Unicode normalisation."""
    alike: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        alike.setdefault(_folded(attempt.handin.student), []).append(attempt)
    for rivals in alike.values():
        if len(rivals) == 1:
            continue
        ids = [attempt.handin.student for attempt in rivals]
        # Canvas's anonymous tokens are the one kind of id in which case certainly matters.
        certain = len(set(ids)) == len(ids) and rivals[0].handin.layout == "canvas"
        owners = " and ".join(f"“{attempt.owner}”" for attempt in rivals[:3])
        number = 1
        for attempt in rivals:
            handin = attempt.handin
            if not certain:
                attempt.problem = (
                    f"{owners} give the same student id, and may be one student or several. "
                    "Remove or rename one, or set the score by hand."
                )
            if attempt is not rivals[0]:
                number += 1
                while _folded(f"{handin.student}~{number}") in alike:
                    number += 1
                handin.notes.append(f"The download calls this student {handin.student}.")
                handin.student += f"~{number}"


def _folded(student: str) -> str:
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", student).upper().casefold())
