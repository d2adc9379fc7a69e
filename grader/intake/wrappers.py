"""Whether a folder that stands alone in a plain download is a class or one student."""

import re
from collections import Counter
from itertools import islice

from grader.intake.entries import Entry, is_folder
from grader.intake.kinds import CHECKPOINTS, is_archive, is_code, stem
from grader.intake.layouts.top import Top

_ID = re.compile(r"(s|stu|student|user)[-_ ]?\d+|[a-z]{0,2}\d{5,}[a-z]?|[a-z]?\d{3}", re.IGNORECASE)
_NAME_OF_A_CLASS = re.compile(r"submissions|hand-?ins|students|^(class|subs|\.\.)$", re.IGNORECASE)
_DEFINITION = re.compile(rb"(?:^|\"|\\n)(?:def|class) +(?!main\b)(\w+)", re.MULTILINE)
_MARK_OF_A_COPY = re.compile(r"^copy of |[-_ ]*(\(\d+\)|copy|old|new|final|backup|v\d+|副本)")
_SAMPLED_ENTRIES, _SAMPLED_FILES, _SAMPLED_BYTES = 40, 5, 200_000
_MOST_DRAFTS = 3  # more versions of the same work than this, and they are a class's


def is_id_like(name: str) -> bool:
    return _ID.fullmatch(name) is not None


def wraps_a_class(folder: str, top: Top, title: str, assignment: str) -> bool:
    """A class's entries resemble each other, while one student's files complement each other."""
    stems = {name: name if is_folder(group) else stem(name) for name, group in top.items()}
    ids = {own for own in stems.values() if is_id_like(own)}
    holds_the_answer = any(
        is_code(name) and _without_copy_marks(own) == assignment.lower()
        for name, own in stems.items()
    )
    if len(ids) > 1:
        return True
    if holds_the_answer or is_id_like(folder):
        return _most_alike(top, stems) > _MOST_DRAFTS
    if folder == title or _NAME_OF_A_CLASS.search(folder):
        return bool(top)
    return _most_alike(top, stems) > 1


def _without_copy_marks(name: str) -> str:
    return _MARK_OF_A_COPY.sub("", name.lower()) or name


def _most_alike(top: Top, stems: dict[str, str]) -> int:
    """The largest number of differently named entries that have a trait in common."""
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
