"""A folder of clones named `<assignment>-<login>`. Git is never run, and no time is taken."""

from grader.intake.attempts import Attempt
from grader.intake.entries import is_folder
from grader.intake.layouts import plain
from grader.intake.layouts.top import Top, longer_readings, shared_prefix

_CLASSROOM_SUFFIX = "submissions"  # `gh classroom` clones into <assignment>-submissions/


def recognises(top: Top, folder: str) -> bool:
    students = len(plain.read(top))
    return 2 * len(_clones(top)) > students or 2 * len(_named_after(folder, top)) > students


def read(top: Top, folder: str) -> list[Attempt]:
    if names := _named_after(folder, top):
        prefix, guessed = folder.removesuffix(_CLASSROOM_SUFFIX), False
    else:
        names = _clones(top) or {name for name, group in top.items() if is_folder(group)}
        # With the hyphen added, a clone of the starter itself does not shorten the prefix.
        prefix, guessed = shared_prefix([f"{name}-" for name in names], "-"), True
    attempts = plain.read(top)
    for attempt in attempts:
        handin, repository = attempt.handin, attempt.owner
        handin.layout = "git"
        if repository in names and prefix and (login := repository[len(prefix) :]):
            others = longer_readings(repository, prefix, "-") if guessed else []
            handin.student, handin.aliases = login, [repository, *others]
    return attempts


def _clones(top: Top) -> set[str]:
    return {name for name, group in top.items() if any(e.parts[1:2] == (".git",) for e in group)}


def _named_after(folder: str, top: Top) -> set[str]:
    if not folder.endswith(f"-{_CLASSROOM_SUFFIX}"):
        return set()
    prefix = folder.removesuffix(_CLASSROOM_SUFFIX)
    return {name for name, group in top.items() if name.startswith(prefix) and is_folder(group)}
