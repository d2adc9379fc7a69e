"""Blackboard's receipt for an attempt. Its labels are translated, so only its shape is used."""

import re
from typing import NamedTuple

_VALUE = re.compile(r"[^:：]*[:：]\s*(.*)")
_PERSON = re.compile(r"(.*)[(（]([^()（）]+)[)）]")


class Receipt(NamedTuple):
    name: str = ""
    username: str = ""
    assignment: str = ""
    originals: tuple[tuple[str, str], ...] = ()  # each entry's name, and the student's name for it


def parse_receipt(data: bytes) -> Receipt:
    text = data.decode("utf-8-sig", errors="replace")
    lines = text.rstrip().replace("\r\n", "\n").split("\n")
    # Students write the middle of a receipt, so only its first and last lines are believed.
    person, assignment = (_value(line) for line in [*lines, ""][:2])
    listed = []
    for line in reversed(lines[2:]):
        if line.strip() and not line[0].isspace():
            break
        if line.strip():
            listed.append(_value(line))
    # Old browsers sent a file's whole path.
    names = [re.split(r"[/\\]", original)[-1] for original in listed[1::2]]
    originals = tuple(zip(listed[::2], names, strict=False))
    if match := _PERSON.fullmatch(person):
        return Receipt(match[1].strip(), match[2].strip(), assignment, originals)
    return Receipt(person, "", assignment, originals)


def _value(line: str) -> str:
    match = _VALUE.fullmatch(line)
    return match[1].strip() if match else ""
