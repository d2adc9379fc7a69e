"""A Gradescope export: `submission_<id>/` folders, and `submission_metadata.yml` to name them."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import yaml

from grader.errors import InputError
from grader.handins import Handin, Person
from grader.intake.attempts import Attempt
from grader.intake.entries import Entry, Unreadable, blaming_input
from grader.intake.layouts.top import Top, renamed

_METADATA = "submission_metadata.yml"
_SUBMISSION = re.compile(r"submission_\d+|\d+\.pdf")
_DEEPEST_FIELD = 4  # export > submission > submitters > person; test results lie deeper


def recognised(top: Top) -> set[str]:
    found = {name for name in top if _SUBMISSION.fullmatch(name)}
    return found | {_METADATA} if found and _METADATA in top else set()


def read(top: Top) -> list[Attempt]:
    metadata = _read_metadata(top[_METADATA][0]) if _METADATA in top else {}
    attempts = []
    for name in sorted({*metadata, *filter(_SUBMISSION.fullmatch, top)}):
        fields = metadata.get(name)
        attempt = _attempt(name, fields if isinstance(fields, dict) else {})
        if name in top:
            attempt.take(top[name], renamed(top[name], None))
        else:
            attempt.problem = f"{_METADATA} lists {name}, which the export lacks."
        attempts.append(attempt)
    _flag_people_in_two_groups(attempts)
    return attempts


def _attempt(folder: str, fields: dict[str, Any]) -> Attempt:
    people = [person for entry in _mappings(fields, ":submitters") if (person := _person(entry))]
    handin = Handin(student=folder, layout="gradescope")
    handin.submitted = _time(_text(fields, ":created_at"))
    handin.attempt = handin.attempts = 1 + len(_mappings(fields, ":history"))
    if not people:
        handin.notes.append(f"{_METADATA} does not say whose work this is.")
        return Attempt(handin=handin, owner=folder)
    people.sort(key=lambda person: person.id)
    handin.student, handin.name, handin.aliases = people[0].id, people[0].name, people[0].aliases
    if len(people) > 1:
        handin.name, handin.members = ", ".join(person.name for person in people), people
    # Students type their own ids, so the email address is what tells two people apart.
    owner = ", ".join(" ".join([person.name, *person.aliases]) for person in people)
    return Attempt(handin=handin, owner=owner)


def _person(fields: dict[str, Any]) -> Person | None:
    ids = [value for key in (":sid", ":email") if (value := _text(fields, key))]
    name = _text(fields, ":name")
    return Person(id=(ids or [name])[0], name=name, aliases=ids[1:]) if ids or name else None


def _flag_people_in_two_groups(attempts: list[Attempt]) -> None:
    def ids(attempt: Attempt) -> list[str]:
        return [person.id for person in attempt.handin.members] or [attempt.handin.student]

    groups = Counter(person for person, _ in {(p, a.owner) for a in attempts for p in ids(a)})
    for attempt in attempts:
        if twice := [person for person in ids(attempt) if groups[person] > 1]:
            attempt.handin.notes.append(f"Also named in another submission: {', '.join(twice)}.")


def _mappings(fields: dict[str, Any], key: str) -> list[dict[str, Any]]:
    value = fields.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


def _time(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", text))
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)  # as YAML defines it


def _read_metadata(entry: Entry) -> dict[str, Any]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        with blaming_input(), entry.open() as stream:
            events = yaml.parse(stream, loader)
            root = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
            metadata = _build(root, events, {}, 1)
    except (yaml.YAMLError, Unreadable) as error:
        raise InputError(f"{entry.name} is damaged; export it again: {error}") from None
    if not isinstance(metadata, dict):
        raise InputError(f"{entry.name} lists no submissions; export it again")
    return metadata


def _build(event: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    """Keeps ids as text, and drops the test results that can make the file very large."""
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(event.anchor or "")
    value: Any = None
    if isinstance(event, yaml.ScalarEvent):
        value = event.value
    elif isinstance(event, yaml.CollectionStartEvent):
        items = []
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            item = _build(child, events, anchors, depth + 1)
            if depth <= _DEEPEST_FIELD:
                items.append(item)
        value = items
        if isinstance(event, yaml.MappingStartEvent):
            pairs = zip(items[::2], items[1::2], strict=True)
            value = {str(key): item for key, item in pairs if key != ":results"}
    if getattr(event, "anchor", None):
        anchors[event.anchor] = value
    return value
