"""Turns right submissions into ones that hang, crash, exit, take memory or flood the output."""

from itertools import cycle
from pathlib import Path

from grader.assignment import Settings
from grader.errors import InputError

# What the part does before it answers rightly.
MISBEHAVIOURS = {
    "hang": "while True: pass",
    "crash": "import os; os.abort()",
    "exit": "import os; os._exit(0)",
    "memory": "bytearray({twice_the_memory})",
    "flood": "for _ in range(1000): print('x' * 1000)",
}
HARMLESS = {"flood"}
WRAPPER = """

_well_behaved = {part}


def {part}(*args):
    {misbehaviour}
    return _well_behaved(*args)
"""


def misbehave(
    settings: Settings, folder: Path, losses: dict[str, set[str]], kinds: list[str], each: int
) -> dict[str, set[str]]:
    """Change `each` right files for every kind. Returns the parts where they must now earn 0."""
    right = [student for student, lost in losses.items() if not lost]
    wanted = kinds * each
    if len(wanted) > len(right):
        raise InputError(f"{len(wanted)} cannot misbehave: only {len(right)} submissions are right")
    spread = (right[index * len(right) // len(wanted)] for index in range(len(wanted)))
    forfeits = {}
    for student, kind, part in zip(spread, wanted, cycle(settings.checked_parts)):
        line = MISBEHAVIOURS[kind].format(twice_the_memory=settings.limits.memory_mb * 2**21)
        with (folder / f"{student}.py").open("a", encoding="utf-8") as file:
            file.write(WRAPPER.format(part=part, misbehaviour=line))
        if kind not in HARMLESS:
            forfeits[student] = {part}
    return forfeits
