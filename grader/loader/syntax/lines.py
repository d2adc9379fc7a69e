"""Finds where statements begin in text that need not be valid Python."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(r"""#|'''|\"\"\"|['"]|[(\[{]|[)\]}]|\\$""")
_STRING_END = {
    quote: re.compile(rf"(?:\\.|(?!{quote})[^\\])*+{quote}") for quote in ("'''", '"""', "'", '"')
}
_NEVER_IN_BRACKETS = re.compile(r"\s*(def|class|import|return|while|try)\b")
_LINE_MAGIC = re.compile(
    r"\s*(?:[%!?]|[\w, ]++=\s*+[%!]|[\w.*]++\?\??\s*$|(?:pip3?|conda) install\b)"
)
_TIMED = re.compile(r"%time\s+(?=\w)")
_RUN = re.compile(r"""%run\s+(?:-\w\s+)*+["']?(?:.*/)?([^/]+?)(?:\.py|\.ipynb|$)""")
_PYLAB = "import numpy; import numpy as np; import matplotlib.pyplot as plt; from numpy import *"
_RESCANS = 200  # of text that follows a bracket or quote that is never closed


class Line(NamedTuple):
    """A logical line: the physical lines from `start` up to `end`."""

    start: int
    end: int
    indent: int


def importable(stem: str) -> str:
    """A name by which to import a file such as `2-tools.py`, which `%run` accepts."""
    return re.sub(r"\W|^(?=\d)", "_", stem)


def indent_of(text: str) -> int:
    return len(text[: len(text) - len(text.lstrip(" \t"))].expandtabs())


class Scanner:
    """Splits `lines` into logical lines, and rewrites IPython's among them into Python."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.magics: set[int] = set()
        self._rescans = _RESCANS

    def logical_lines(self, start: int, stop: int) -> Iterator[Line]:
        while start < stop:
            text = self.lines[start]
            content = text.lstrip()
            if not content or content[0] == "#":
                start += 1
                continue
            if _LINE_MAGIC.match(text):
                self.magics.add(start)
                self.lines[start] = text[: -len(content)] + _as_python(content)
                self._blank_continuation(start, stop, text)
            end = self._end(start, stop)
            yield Line(start, end, indent_of(text))
            start = end

    def _blank_continuation(self, index: int, stop: int, text: str) -> None:
        while text.endswith("\\") and not _TIMED.search(text) and index + 1 < stop:
            index += 1
            text, self.lines[index] = self.lines[index], ""

    def _end(self, start: int, stop: int) -> int:
        depth, quote = 0, ""
        for index in range(start, stop):
            text = self.lines[index]
            if index > start and not quote and _NEVER_IN_BRACKETS.match(text):
                return self._end_of_unclosed(start, index)
            depth, quote, continued = _scan(text, depth, quote)
            if depth <= 0 and not quote and not continued:
                return index + 1
        return self._end_of_unclosed(start, stop)

    def _end_of_unclosed(self, start: int, stop: int) -> int:
        """With a bracket or quote left open, only indentation shows where the next line is."""
        self._rescans -= 1
        if self._rescans < 0:
            return stop
        indent = indent_of(self.lines[start])
        for index in range(start + 1, stop):
            if self.lines[index].strip() and indent_of(self.lines[index]) <= indent:
                return index
        return stop


def _scan(text: str, depth: int, quote: str) -> tuple[int, str, bool]:
    """The bracket depth and open quote after one physical line, and whether it ends in `\\`."""
    position = 0
    while True:
        if quote:
            closed = _STRING_END[quote].match(text, position)
            if not closed:
                return depth, quote if len(quote) == 3 or text.endswith("\\") else "", False
            position, quote = closed.end(), ""
        token = _TOKEN.search(text, position)
        if not token or token[0] in "#\\":
            return depth, "", bool(token and token[0] == "\\")
        position = token.end()
        if token[0] in _STRING_END:
            quote = token[0]
        else:
            depth += 1 if token[0] in "([{" else -1


def _as_python(magic: str) -> str:
    if timed := _TIMED.search(magic):
        return magic[: timed.start()] + magic[timed.end() :]
    if script := _RUN.match(magic):
        return f"from {importable(script[1].strip())} import *"
    return _PYLAB if magic.startswith("%pylab") else "pass"
