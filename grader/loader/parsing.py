"""Parses a cell, keeping every statement and method that is valid Python."""

import __future__

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

from grader.loader.documents import Cell, printable
from grader.loader.lines import Line, Scanner, indent_of
from grader.results import Location

_PARSER_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
_MANY_FAULTS = 2000  # after this many only definitions are tried, and after twice as many nothing
_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*)?\n)*+[ \t]*%%(\w+)(.*)")
_RUNS_PYTHON = {"time", "capture", "prun", "debug"}
_HOLDS_PYTHON = {"timeit", "writefile", "file", "python", "python3"}
_PROMPT = re.compile(r"^(>>>|\.\.\.|In \[\d+\]:| *\.{3,}:)( |$)")
_CLAUSE = re.compile(r"\s*(else|elif|except|finally)\b")
_BLOCK = re.compile(
    r"\s*(@|(async|def|class|if|elif|else|for|while|try|except|finally|with|match)\b)"
)
_DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)")
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=(?!=)")


@dataclass(frozen=True)
class Fault:
    """Code that does not compile."""

    cell: Cell
    line: int
    message: str
    name: str | None = None  # what it would have defined
    start: int = 0  # its first line

    @property
    def location(self) -> Location:
        return self.cell.location(self.line)

    def error(self) -> SyntaxError:
        return SyntaxError(self.message, (self.cell.label, self.line, 1, self.location.text))


@dataclass
class ParsedCell:
    items: list[ast.stmt | Fault] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)  # those of methods too
    magic_lines: list[int] = field(default_factory=list)
    is_inert: bool = False  # Python that Jupyter would not leave in the notebook's namespace
    written_file: str | None = None  # by %%writefile


def parse_cell(cell: Cell) -> ParsedCell:
    try:
        return ParsedCell(items=list(_parse(cell.text)))
    except _PARSER_ERRORS:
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
    repair = _Repair(cell, lines, parsed)
    parsed.items = list(repair.block(0, len(lines), 0))
    parsed.magic_lines += sorted(index + 1 for index in repair.scanner.magics)
    return parsed


def compile_statement(node: ast.stmt, cell: Cell, faults: list[Fault]) -> CodeType | Fault:
    """Some errors, such as a stray `break`, show only now. Those of methods go to `faults`."""
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                # Annotations stay unevaluated, so a type never makes a part need a library.
                flags = __future__.annotations.compiler_flag
                return compile(ast.Module([node], []), cell.label, "exec", flags, True)
        except _PARSER_ERRORS as error:
            line = getattr(error, "lineno", None) or node.lineno
            fault = Fault(cell, line, _describe(error), getattr(node, "name", None), node.lineno)
            if len(faults) > _MANY_FAULTS or not _replace_method(node, fault, faults):
                return fault


def _replace_method(node: ast.stmt, fault: Fault, faults: list[Fault]) -> bool:
    if isinstance(node, ast.ClassDef):
        for index, member in enumerate(node.body):
            if member.lineno <= fault.line <= (member.end_lineno or 0):
                name = getattr(member, "name", None)
                faults.append(Fault(fault.cell, fault.line, fault.message, name))
                node.body[index] = _failing_member(faults[-1])
                return True
    return False


def _failing_member(fault: Fault) -> ast.stmt:
    """What takes the place of a broken method, so that the rest of its class still works."""
    details = (fault.cell.label, fault.line, 1, fault.location.text)
    source = f"def {fault.name}(*_, **__): raise SyntaxError({fault.message!r}, {details!r})"
    try:
        node = _parse(source if fault.name else "pass")[0]
    except SyntaxError:  # the name is what was wrong
        node = _parse("pass")[0]
    return ast.increment_lineno(node, fault.line - 1)


def _parse(text: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text).body


def _describe(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        # The parser's own line numbers count from the top of a fragment.
        return printable(re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg))
    if isinstance(error, ValueError):
        return "it holds a character that Python cannot read"
    return "it is too long or too deeply nested"


def _as_ipython_reads(lines: list[str]) -> list[str]:
    """Without pasted prompts, and without the indentation of the first line."""
    first = next((line for line in lines if line.strip() and line.lstrip()[0] != "#"), "")
    if _PROMPT.match(first):
        return [_PROMPT.sub("", line) for line in lines]
    margin = first[: len(first) - len(first.lstrip(" \t"))]
    return [line.removeprefix(margin) for line in lines]


class _Repair:
    """Parses one statement at a time, so that an error stays where it is."""

    def __init__(self, cell: Cell, lines: list[str], parsed: ParsedCell) -> None:
        self.cell = cell
        self.lines = lines
        self.faults = parsed.faults
        self.scanner = Scanner(lines)

    def block(self, start: int, stop: int, indent: int) -> Iterator[ast.stmt | Fault]:
        while len(self.faults) < 2 * _MANY_FAULTS and (
            statement := self._next_statement(start, stop, indent)
        ):
            start = statement[-1].end
            header = next((line for line in statement if not self._decorates(line)), statement[0])
            definition = _DEFINITION.match(self.lines[header.start])
            if len(self.faults) > _MANY_FAULTS and not definition:
                continue
            outcome = self._parse(statement[0].start, start, indent)
            if not isinstance(outcome, Fault):
                yield from outcome
                continue
            start = self._swallowed_definition(header, outcome.line - 1, start) or start
            if indent == 0 and (rescued := self._class(statement, header, start)):
                yield rescued
                continue
            named = definition or _ASSIGNMENT.match(self.lines[header.start])
            line = outcome.line if outcome.line <= start else self._last_quote(header, start)
            name = named[1] if named else None
            self.faults.append(Fault(self.cell, line, outcome.message, name, header.start + 1))
            yield self.faults[-1]

    def _decorates(self, line: Line) -> bool:
        return self.lines[line.start].lstrip().startswith("@")

    def _next_statement(self, start: int, stop: int, indent: int) -> list[Line]:
        taken: list[Line] = []
        for line in self.scanner.logical_lines(start, stop):
            if taken:
                first = taken[0]
                if line.indent > max(indent, first.indent):
                    belongs = bool(_BLOCK.match(self.lines[first.start]))
                else:
                    decorated = self._decorates(taken[-1]) and taken[-1].indent == line.indent
                    belongs = decorated or bool(_CLAUSE.match(self.lines[line.start]))
                if not belongs:
                    break
            taken.append(line)
        return taken

    def _parse(self, start: int, stop: int, indent: int) -> list[ast.stmt] | Fault:
        lines = self.lines[start:stop]
        spellings = [lines]
        if any("\t" in line for line in lines):  # mixed with spaces, at either usual width
            spellings += [[_expand_margin(line, width) for line in lines] for width in (8, 4)]
        opening, offset = ("if 1:\n", start - 1) if indent else ("", start)
        faults = []
        for spelling in spellings:
            try:
                nodes = _parse(opening + "\n".join(spelling) + "\n")
            except _PARSER_ERRORS as error:
                line = min((getattr(error, "lineno", None) or 1) + offset, stop)
                faults.append(Fault(self.cell, max(line, start + 1), _describe(error)))
            else:
                if indent and isinstance(nodes[0], ast.If):
                    nodes = nodes[0].body
                return [ast.increment_lineno(node, offset) for node in nodes]
        return max(faults, key=lambda fault: fault.line)

    def _swallowed_definition(self, header: Line, error: int, stop: int) -> int | None:
        """A docstring left open runs on into the next function, which is not to blame."""
        for index in range(header.start + 1, min(error, stop)):
            text = self.lines[index]
            if _DEFINITION.match(text) and indent_of(text) <= header.indent:
                while self.lines[index - 1].lstrip().startswith("@"):
                    index -= 1
                return max(index, header.start + 1)
        return None

    def _last_quote(self, header: Line, stop: int) -> int:
        """The number of the line that left a string open."""
        rows = range(header.start, stop)
        quoted = [i for i in rows if '"""' in self.lines[i] or "'''" in self.lines[i]]
        return (quoted[-1] if quoted else header.start) + 1

    def _class(self, statement: list[Line], header: Line, stop: int) -> ast.ClassDef | None:
        """The class, with each broken member replaced."""
        if header == statement[-1] or not self.lines[header.start].startswith("class "):
            return None
        try:
            node = _parse("\n".join([*self.lines[statement[0].start : header.end], " pass"]))[0]
        except _PARSER_ERRORS:
            return None
        indent = statement[statement.index(header) + 1].indent
        if not isinstance(node, ast.ClassDef) or not indent:
            return None
        ast.increment_lineno(node, statement[0].start)
        node.end_lineno = stop
        node.body = [
            _failing_member(member) if isinstance(member, Fault) else member
            for member in self.block(header.end, stop, indent)
        ] or node.body
        return node


def _expand_margin(line: str, width: int) -> str:
    content = line.lstrip(" \t")
    return line[: len(line) - len(content)].expandtabs(width) + content
