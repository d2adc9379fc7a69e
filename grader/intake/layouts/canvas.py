"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`, flat, the current attempt only."""

import re
from collections import Counter
from typing import NamedTuple

from grader.handins import Handin
from grader.intake.attempts import Attempt
from grader.intake.entries import is_folder
from grader.intake.layouts.top import Top, renamed

_TAIL = r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]{{5}}){_TAIL}", re.S)
_NAMED = rf"(?P<name>[^ ]*?)_(?P<late>LATE_|late_)?(?P<user>\d{{%d,}}){_TAIL}"
# A group's name may end in a small number, as in team_3, so a long user id is looked for first.
_FORMS = (_ANONYMOUS, re.compile(_NAMED % 3, re.S), re.compile(_NAMED % 1, re.S))
_CLASH_SUFFIX = re.compile(r"(?<=.)(-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})+(?=\.)")


class Name(NamedTuple):
    name: str
    late: bool
    user: str
    attachment: str
    file: str


def parse(name: str) -> Name | None:
    matches = [match for form in _FORMS if (match := form.fullmatch(name))]
    # Canvas removes the underscores from _123_ in a name, so such a name is a misreading.
    for match in matches:
        if not re.search(r"_\d+_", match["name"]):
            file = match["file"] or match["typed"]
            late, attachment = bool(match["late"]), match["attachment"] or ""
            return Name(match["name"], late, match["user"], attachment, file)
    return None


def recognised(top: Top) -> set[str]:
    """Names such as hw_1_2026_ada.py fit too, so they must also agree as Canvas's own do."""
    found = {
        name: parsed
        for name, group in top.items()
        if (parsed := parse(name)) and not is_folder(group) and parsed.name == parsed.name.lower()
    }
    names = found.values()
    consistent = (
        len({(n.user, n.name) for n in names}) == len({n.user for n in names})
        and len({(n.user, n.attachment or n.file) for n in names}) == len(names)
        and len({(n.user, n.file) for n in names}) > len(names) / 2
        and not any(n.attachment.startswith("0") for n in names)
    )
    return set(found) if consistent else set()


def read(top: Top) -> list[Attempt]:
    by_user: dict[tuple[str, str], dict[str, Name]] = {}
    for name in top:
        if parsed := parse(name):
            by_user.setdefault((parsed.user, parsed.name), {})[name] = parsed
    attempts = []
    for (user, person), names in by_user.items():
        late = any(parsed.late for parsed in names.values())
        handin = Handin(student=user, name=person, layout="canvas", marked_late=late)
        attempt = Attempt(handin=handin, owner=f"{person}_{user}")
        wanted = Counter(_importable(parsed.file) for parsed in names.values())
        for name, parsed in names.items():
            file = _importable(parsed.file)
            attempt.take(top[name], renamed(top[name], file if wanted[file] == 1 else parsed.file))
        attempts.append(attempt)
    return attempts


def _importable(file: str) -> str:
    """Canvas renames a resubmitted utils.py to utils-1.py, which no import can reach."""
    original = _CLASH_SUFFIX.sub("", file, count=1)
    module, _, suffix = original.partition(".")
    return original if module.isidentifier() and suffix in ("py", "zip") else file
