"""Splits a file into the top-level statements that can be run one at a time."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

from grader.loader.analysis.facts import Dotted, Facts, Function
from grader.loader.analysis.reader import Reader
from grader.loader.documents import Cell
from grader.loader.syntax.compiling import Fault, compile_statement
from grader.loader.syntax.parsing import ParsedCell
from grader.results import Location

STAR_HOOK = "__import_star__"
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)


@dataclass(eq=False)
class Statement:
    index: int
    cell: Cell
    line: int
    node: ast.stmt | None  # None when it could not be parsed
    facts: Facts
    functions: list[Function]
    script_only: bool  # used only for a name that nothing else sets, as under a main guard
    in_broken_cell: bool  # Jupyter would not run it
    faults: list[Fault]  # the file's; errors that only compiling finds are added
    compiled: CodeType | Fault | None = None
    # These include what the functions that it calls do, and are filled in by `effects`.
    binds: set[str] = field(default_factory=set)
    mutates: set[str] = field(default_factory=set)
    paths: set[Dotted] = field(default_factory=set)
    reached: list[Facts] = field(default_factory=list)
    preserves: set[str] = field(default_factory=set)  # an earlier statement reads the old contents
    trains: bool = False  # it calls a graded part

    @property
    def location(self) -> Location:
        return self.cell.location(self.line)

    @property
    def has_star(self) -> bool:
        return any(entry.name == "*" for entry in self.facts.imports)

    @property
    def is_experiment(self) -> bool:
        """Whether it is a loop around a graded part, which may well take minutes."""
        return self.trains and isinstance(self.node, ast.For | ast.While)

    def code(self) -> CodeType | Fault:
        if self.compiled is None:
            assert self.node is not None
            node = _StarRewriter().visit(self.node) if self.has_star else self.node
            self.compiled = compile_statement(node, self.cell, self.faults)
            if isinstance(self.compiled, Fault):
                self.faults.append(self.compiled)
        return self.compiled

    def updates(self, name: str) -> bool:
        """Whether it builds on the earlier value of a name, and does not just replace it."""
        if name not in self.binds:
            return True
        if isinstance(self.node, ast.Import):  # `import a.b` adds to `import a.c`
            return "." in self.node.names[0].name and not self.node.names[0].asname
        return isinstance(self.node, ASSIGNMENTS) and name in self.facts.values

    def surely_replaces(self, name: str) -> bool:
        simple = isinstance(self.node, DEFINITIONS + IMPORTS + ASSIGNMENTS)
        return simple and name in self.facts.binds and not self.updates(name)

    @property
    def is_stub(self) -> bool:
        """Whether it is a definition as the starter has it."""
        return isinstance(self.node, DEFINITIONS) and _is_placeholder(self.node)


def _is_placeholder(node: ast.stmt) -> bool:
    if isinstance(node, DEFINITIONS):
        return all(map(_is_placeholder, node.body))
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    if isinstance(node, ast.Return):
        return node.value is None or getattr(node.value, "value", 1) in (None, 0, ...)
    return isinstance(node, ast.Pass | ast.Raise)


class _StarRewriter(ast.NodeTransformer):
    """A real star import would compute every name in a helper, its training results too."""

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if node.names[0].name != "*":
            return node
        call = ast.parse(f"{STAR_HOOK}({node.module or ''!r}, {node.level})").body[0]
        return ast.increment_lineno(call, node.lineno - 1)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        return node if isinstance(node, (ast.expr, *DEFINITIONS)) else super().generic_visit(node)


def split_statements(cells: list[tuple[Cell, ParsedCell]], faults: list[Fault]) -> list[Statement]:
    statements: list[Statement] = []
    for cell, parsed in cells:
        faults += parsed.faults
        in_notebook = cell.number is not None
        for item, script_only in _flatten(parsed.items, parsed.is_inert, in_notebook):
            node, fault = (None, item) if isinstance(item, Fault) else (item, None)
            try:
                reader = Reader([node])
            except RecursionError:
                assert node is not None
                fault = Fault(cell, node.lineno, "it is too deeply nested", start=node.lineno)
                faults.append(fault)
                node, reader = None, Reader([])
            if fault and fault.name:
                reader.facts.binds.add(fault.name)
            statement = Statement(
                index=len(statements),
                cell=cell,
                line=fault.start if fault else getattr(node, "lineno", 1),
                node=node,
                facts=reader.facts,
                functions=reader.functions,
                script_only=script_only,
                in_broken_cell=in_notebook and bool(parsed.faults),
                faults=faults,
                compiled=fault,
            )
            statements.append(statement)
    return statements


def _flatten(
    items: list[ast.stmt] | list[ast.stmt | Fault], script_only: bool, in_notebook: bool
) -> Iterator[tuple[ast.stmt | Fault, bool]]:
    """Open up main guards, and give each imported name a statement of its own."""
    for item in items:
        if isinstance(item, ast.If) and _is_main_guard(item.test):
            # In Jupyter `__name__` is "__main__"; in an imported file it is not.
            yield from _flatten(item.body, script_only or not in_notebook, in_notebook)
            yield from _flatten(item.orelse, script_only or in_notebook, in_notebook)
        elif isinstance(item, ast.ImportFrom) and item.module == "__future__":
            continue
        elif isinstance(item, IMPORTS) and len(item.names) > 1:
            for alias in item.names:
                single = copy.copy(item)
                single.names = [alias]
                yield single, script_only
        else:
            yield item, script_only


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq() | ast.In()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False
