"""Text and numbers as every kind of report writes them."""

import re
from functools import lru_cache

# Controls that move a cursor or reorder a line, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def plain(text: str) -> str:
    """`text` with each control character spelt out, as in `\\x1b`. Tabs and new lines stay."""
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """`plain` for a name or a table's cell, which must not pass for a line of its own."""
    return plain(text).replace("\n", "\\n").replace("\t", " ")


def shortened(text: str, characters: int, lines: int) -> str:
    """The start of a long text, with a remark on how much is left out."""
    kept = "\n".join(text[:characters].split("\n")[:lines])
    if len(kept) >= len(text.rstrip("\n")):
        return kept
    return f"{kept}\n... ({count(len(text) - len(kept), 'more character')})"


@lru_cache(maxsize=4096)
def points(value: float | None) -> str:
    """Points to two decimals at most. A withheld score is a dash, never 0."""
    if value is None:
        return "-"
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")  # adding 0.0 turns -0 into 0


def out_of(score: float | None, max_score: float) -> str:
    return f"{points(score)} / {points(max_score)}"


def change(value: float) -> str:
    """A change in points, with its sign; nothing for no change."""
    return f"{'+' if value > 0 else ''}{points(value)}" if value else ""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str], most: int = 5) -> str:
    """`a, b and c`, or the first few and how many more."""
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
