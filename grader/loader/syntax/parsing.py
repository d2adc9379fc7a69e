"""Parses a cell as Jupyter reads it, keeping every statement that is valid Python."""

import ast
import re
from dataclasses import dataclass, field

from grader.loader.documents import Cell
from grader.loader.syntax.compiling import (
    PARSER_ERRORS,
    Fault,
    parse_text,
)
from grader.loader.syntax.repair import Repair

_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*)?\n)*+[ \t]*%%(\w+)(.*)")
_RUNS_PYTHON = {"time", "capture", "prun", "debug"}
_HOLDS_PYTHON = {"timeit", "writefile", "file", "python", "python3"}
_PROMPT = re.compile(r"^(>>>|\.\.\.|In \[\d+\]:| *\.{3,}:)( |$)")


@dataclass
class ParsedCell:
    items: list[ast.stmt | Fault] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)  # those of methods too
    magic_lines: list[int] = field(default_factory=list)
    is_inert: bool = False  # Python that Jupyter would not leave in the notebook's namespace
    written_file: str | None = None  # by %%writefile


def parse_cell(cell: Cell) -> ParsedCell:
    try:
        return ParsedCell(items=list(parse_text(cell.text)))
    except PARSER_ERRORS:
        pass
    parsed = ParsedCell()
    lines = list(cell.lines)
    if cell.number is not None:
        if magic := _CELL_MAGIC.match(cell.text):
            header = magic[0].count("\n")
            if magic[1] not in _RUNS_PYTHON:
                parsed.is_inert = True
                if magic[1] in ("writefile", "file") and magic[2].strip():
                    parsed.written_file = magic[2].split()[-1].strip("'\"")
                if magic[1] not in _HOLDS_PYTHON:
                    return ParsedCell(magic_lines=[header + 1])
            lines[header] = ""
            parsed.magic_lines.append(header + 1)
        lines = _as_ipython_reads(lines)
    repair = Repair(cell, lines, parsed.faults)
    parsed.items = list(repair.block(0, len(lines), 0))
    parsed.magic_lines += sorted(index + 1 for index in repair.scanner.magics)
    return parsed


def _as_ipython_reads(lines: list[str]) -> list[str]:
    """Without pasted prompts, and without the indentation of the first line."""
    first = next((line for line in lines if line.strip() and line.lstrip()[0] != "#"), "")
    if _PROMPT.match(first):
        return [_PROMPT.sub("", line) for line in lines]
    margin = first[: len(first) - len(first.lstrip(" \t"))]
    return [line.removeprefix(margin) for line in lines]
