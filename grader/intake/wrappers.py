"""Whether a folder in a plain download is a class or one student."""

import re
from collections import Counter
from itertools import islice

from grader.intake.entries import Entry, is_folder
from grader.intake.kinds import CHECKPOINTS, is_archive, is_code, may_hold_code, stem
from grader.intake.layouts.top import Top

_ID = re.compile(r"(s|stu|student|user)[-_ ]?\d+|[a-z]{0,2}\d{5,}[a-z]?|[a-z]?\d{3}", re.IGNORECASE)
_NAME_OF_A_CLASS = re.compile(r"submissions|hand-?ins|students|^(class|subs|\.\.)$", re.IGNORECASE)
_DEFINITION = re.compile(rb"(?:^|\"|\\n)(?:def|class) +(?!main\b)(\w+)", re.MULTILINE)
_MARK_OF_A_COPY = re.compile(r"^copy of |[-_ ]*(\(\d+\)|copy|old|new|final|backup|v\d+|副本)")
_NAME_OF_A_DRAFT = re.compile(
    r"(starter|template|main|solution|draft|old|final|untitled|hw|homework|lab|assignment)[-_ ]?\d?"
)
_SAMPLED_ENTRIES, _SAMPLED_FILES, _SAMPLED_BYTES = 40, 5, 200_000
MOST_DRAFTS = 3  # more versions of the same work than this, and they are a class's
_MOST_DRAFTS_AMONG_STUDENTS = 5  # a folder that has others beside it gets the benefit of the doubt


def is_id_like(name: str) -> bool:
    return _ID.fullmatch(name) is not None


def wraps_a_class(folder: str, top: Top, title: str, assignment: str) -> bool:
    """A class's entries resemble each other, while one student's files complement each other."""
    stems = _stems(top)
    if len({own for own in stems.values() if is_id_like(own)}) > 1:
        return True
    names = {_without_copy_marks(own) for name, own in stems.items() if is_code(name)}
    holds_the_answer = assignment.lower() in names or any(map(_NAME_OF_A_DRAFT.fullmatch, names))
    if holds_the_answer or is_id_like(folder):
        return most_alike(top) > MOST_DRAFTS
    if folder == title or _NAME_OF_A_CLASS.search(folder):
        return bool(top)
    return most_alike(top) > 1


def is_a_section(folder: str, top: Top) -> bool:
    """Whether what stands in a student's place holds the work of several students."""
    if is_id_like(folder):
        return False
    work = {n: group for n, group in top.items() if any(may_hold_code(e.path) for e in group)}
    if len({own for own in _stems(work).values() if is_id_like(own)}) > 1:
        return True
    most = _MOST_DRAFTS_AMONG_STUDENTS
    return len(work) > most and most_alike(work) > most


def _stems(top: Top) -> dict[str, str]:
    return {name: name if is_folder(group) else stem(name) for name, group in top.items()}


def _without_copy_marks(name: str) -> str:
    return _MARK_OF_A_COPY.sub("", name.lower()) or name


def most_alike(top: Top) -> int:
    """The largest number of differently named entries that have a trait in common."""
    stems = _stems(top)
    traits: dict[str, set[str | bytes]] = {}
    for name, group in islice(top.items(), _SAMPLED_ENTRIES):
        traits.setdefault(_without_copy_marks(stems[name]), set()).update(_traits(group))
    archives = sum("archive" in own for own in traits.values())
    counts = Counter(trait for own in traits.values() for trait in own - {"archive"})
    # Archives are not opened here. One may be data, but several are taken to be hand-ins.
    return max(counts.values(), default=0) + (archives if archives > 1 else 0)


def _traits(group: list[Entry]) -> set[str | bytes]:
    """The names of an entry's code files, and of the functions that they define."""
    code = [e for e in group if is_code(e.parts[-1]) and CHECKPOINTS not in e.parts]
    traits: set[str | bytes] = {e.parts[-1] for e in code if e.parts[-1] != "__init__.py"}
    for entry in code[:_SAMPLED_FILES]:
        traits.update(_DEFINITION.findall(entry.head(_SAMPLED_BYTES)))
    if not code and any(is_archive(entry.parts[-1]) for entry in group):
        traits.add("archive")
    return traits
