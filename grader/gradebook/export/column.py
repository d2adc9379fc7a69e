"""Finding the column to fill in an LMS's gradebook, and the points that it is out of."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.errors import InputError
from grader.gradebook.roster import heading_kind, participant_column
from grader.gradebook.sheet import Row, Sheet, heading_key, read_number, read_sheet

SYSTEMS = ("canvas", "moodle", "blackboard", "brightspace")

# What each system adds to an item's title. Its words may be translated, so shapes are matched.
_ADDITIONS = {
    "canvas": re.compile(r"(?P<title>.*) \(\d+\)"),
    "moodle": re.compile(r"(?:[^:]*: )?(?P<title>.*) \((?P<kind>[^()]*)\)"),
    "blackboard": re.compile(
        r"(?P<title>.*) \[[^\[:：]*[:：]\s*(?P<computed>[^\d\[]*)(?P<most>\d(?:[\d.,]*\d)?)"
        r"\s*(?P<kind>[^\[\]]*)\]\s*\|\d+"
    ),
    "brightspace": re.compile(
        r"(?P<title>.*) (?P<kind>Points Grade|Grade Symbol|Text Grade)"
        r"(?: <(?:[^<>]*?Max ?Points: ?(?P<most>[\d.,]+))?[^<>]*>)?",
        re.IGNORECASE,
    ),
}
_NOT_POINTS = re.compile(r"percentage|letter|text|symbol|complete", re.IGNORECASE)
_TOTAL = re.compile(r"\b(Current|Final) (Score|Points|Grade)$|(Numerator|Denominator)$")
_DECIMAL = re.compile(r"\d+([.,])\d+")
_LONGEST_HEADING = 1000


@dataclass(frozen=True)
class Column:
    sheet: Sheet
    system: str
    index: int

    @property
    def heading(self) -> str:
        return self.sheet.header[self.index]

    @cached_property
    def is_worksheet(self) -> bool:
        return self.system == "moodle" and participant_column(self.sheet) is not None

    @cached_property
    def points_row(self) -> Row | None:
        """Canvas's `Points Possible`. In another language, it has no id and is near the top."""
        if self.system != "canvas":
            return None
        ids = [n for n, text in enumerate(self.sheet.header.cells) if heading_kind(text) == "id"]
        rows = [row for row in self.sheet.rows[:2] if row[0] and not any(row[n] for n in ids)]
        return _points_possible(self.sheet) or next(iter(rows), None)

    def maximum(self) -> float | None:
        """The column's points, or None if the file does not state them."""
        if _NOT_POINTS.search(kind := self._addition("kind")):
            raise self._needs_maximum(f"holds `{kind}`, not points")
        if (text := self._stated_maximum()) is None:
            return None
        if not text:
            raise self._needs_maximum("has no maximum where one is expected")
        if not (most := read_number(text)) or most < 0:
            raise self._needs_maximum(f"is out of `{text}`, which is not a number of points")
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
            raise self._needs_maximum(f"is out of `{text}`: {most:g} or {most * 1000:g}?")
        return most

    def decimal_mark(self) -> str:
        """The mark of the maximum, or else of this column, or else of the other grades."""
        rows, header = self.sheet.rows, self.sheet.header.cells
        others = [n for n, heading in enumerate(header) if _parts(self.system, heading)]
        for cells in (
            [self._stated_maximum() or ""],
            (row[self.index] for row in rows),
            (row[n] for row in rows for n in others),
        ):
            if marks := Counter(found[1] for found in map(_DECIMAL.fullmatch, cells) if found):
                return marks.most_common(1)[0][0]
        return "," if self.sheet.delimiter == ";" else "."

    def takes_grades(self) -> bool:
        if self.is_worksheet and (grade := self.sheet.column("grade")) is not None:
            return self.index == grade
        read_only = (self._stated_maximum() or "").startswith("(")
        total = _TOTAL.search(self.heading) and self.system in ("canvas", "brightspace")
        return not (heading_kind(self.heading) or read_only or total or self._addition("computed"))

    def _stated_maximum(self) -> str | None:
        """None if the file has no place for it, and empty if that place cannot be read."""
        if row := self.points_row:
            return row[self.index]
        beside = self.sheet.column("maximumgrade")
        if beside is None and self.is_worksheet:
            beside = self.index + 1  # in another language, or else the steps of a scale
        if beside is not None:
            cells = Counter(row[beside] for row in self.sheet.rows)
            return cells.most_common(1)[0][0]
        has_place = self.heading.endswith(">") or re.search(r"\]\s*\|", self.heading)
        return self._addition("most") or ("" if has_place else None)

    def _addition(self, name: str) -> str:
        return _parts(self.system, self.heading).get(name) or ""

    def _needs_maximum(self, problem: str) -> InputError:
        return InputError(
            f"{self.sheet.path}: the column `{self.heading}` {problem}; "
            "choose another, or say what full marks are with --max"
        )


def find_column(path: Path, system: str, title: str) -> Column:
    """The column whose heading is `title`, with or without what the system adds to it."""
    title = title.strip()

    def fit(heading: str) -> int:
        names = (heading, _title(system, heading))
        loosely = [name.casefold().split() for name in names]
        return (heading == title) + (title in names) + (title.casefold().split() in loosely)

    sheet = read_sheet(path, lambda heading: heading_kind(heading) or (heading and fit(heading)))
    if not sheet.rows:
        raise InputError(f"{path} lists no students")
    if (other := _system_of(sheet)) not in (None, system):
        raise InputError(f"{path} looks like a gradebook of {other}, but --to says {system}")
    fits = [fit(heading) if heading else 0 for heading in sheet.header.cells]
    if not (best := max(fits)):
        titles = [_title(system, heading) for heading in sheet.header.cells if heading]
        raise InputError(f"{path} has no column `{title}`; it has {', '.join(titles[:60])}")
    found = [Column(sheet, system, index) for index, one in enumerate(fits) if one == best]
    if len(found) > 1:
        headings = " and ".join(f"`{column.heading}`" for column in found[:5])
        raise InputError(f"{path}: `{title}` could be {headings}; give the whole heading")
    column = found[0]
    if not column.takes_grades():
        raise InputError(f"{path}: the column `{column.heading}` does not take grades")
    return column


def _points_possible(sheet: Sheet) -> Row | None:
    name = sheet.column("student") or 0
    return next((row for row in sheet.rows if heading_key(row[name]) == "pointspossible"), None)


def _system_of(sheet: Sheet) -> str | None:
    signs = {
        "blackboard": any(_parts("blackboard", heading) for heading in sheet.header.cells),
        "brightspace": sheet.column("endoflineindicator") is not None,
        "canvas": _points_possible(sheet) is not None,
        "moodle": sheet.column("maximumgrade") is not None,
    }
    return next((system for system, seen in signs.items() if seen), None)


def _parts(system: str, heading: str) -> dict[str, str | None]:
    found = len(heading) <= _LONGEST_HEADING and _ADDITIONS[system].fullmatch(heading)
    return found.groupdict() if found else {}


def _title(system: str, heading: str) -> str:
    return _parts(system, heading).get("title") or heading
