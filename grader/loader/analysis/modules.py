"""One file of a submission, and the statements that give each of its names a value."""

import ast
import builtins
import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from operator import attrgetter

from grader.loader.analysis.effects import Effects
from grader.loader.analysis.facts import Import, sharers, split_path
from grader.loader.analysis.statements import DEFINITIONS, IMPORTS, Statement, split_statements
from grader.loader.documents import Cell
from grader.loader.syntax.compiling import Fault
from grader.loader.syntax.parsing import ParsedCell

BUILTINS = vars(builtins)
_index = attrgetter("index")
_LONGEST_ALIAS_CHAIN = 5


class Module:
    def __init__(
        self,
        path: str,
        file: str | None,
        cells: list[tuple[Cell, ParsedCell]],
        parts: Collection[str],
    ) -> None:
        self.path = path  # where imports find it
        self.file = file  # what holds its text; None for a package without __init__.py
        self.folder = posixpath.dirname(path)
        self.is_package = posixpath.basename(path) == "__init__.py"
        self.is_notebook = any(cell.number for cell, _ in cells)
        self.cells = cells
        self.parts = parts
        self.faults: list[Fault] = []
        self.statements = split_statements(cells, self.faults)
        self.effects = Effects(self.statements, parts)
        self.stars = [statement for statement in self.statements if statement.has_star]
        self.writers: dict[str, list[Statement]] = defaultdict(list)
        self._binders: dict[str, list[Statement]] = {}
        self.imports: list[Import] = []
        for statement in self.statements:
            bound = statement.binds - self._imported_again(statement)
            for name in bound:
                self._binders.setdefault(name, []).append(statement)
            for name in bound | statement.mutates:
                self.writers[name].append(statement)
            self.imports += statement.facts.imports
            for function in statement.functions:
                self.imports += function.body.imports
        self.writers = dict(self.writers)
        self.imports_of: dict[str, set[Import]] = {}  # by the name bound, or "*"
        for entry in self.imports:
            self.imports_of.setdefault(entry.bound, set()).add(entry)
        self.shadowed_builtins = [
            name
            for name in (BUILTINS if self.stars else self.writers)
            if name in BUILTINS and not name.startswith("__")
        ]
        # Recursive solutions need this, though no name leads to it.
        self.always_run = [
            statement
            for statement in self.statements
            if isinstance(statement.node, ast.Expr)
            and any(call.callee[-1] == "setrecursionlimit" for call in statement.facts.calls)
        ]
        self._chains: dict[tuple[str, bool, bool], list[Statement]] = {}

    def _imported_again(self, statement: Statement) -> set[str]:
        """A block that repeats an import before it trains need not run for that import."""
        if isinstance(statement.node, IMPORTS):
            return set()
        return {
            entry.bound
            for entry in statement.facts.imports
            for earlier in self.binders(entry.bound)[-1:]
            if isinstance(earlier.node, IMPORTS) and earlier.facts.imports[0][:3] == entry[:3]
        }

    def binders(self, name: str) -> list[Statement]:
        return self._binders.get(name, [])

    @cached_property
    def refused_by_jupyter(self) -> set[Statement]:
        """Those that replace working code from a cell that Jupyter refuses for a syntax error."""
        refused, working = set(), set[str]()
        for statement in self.statements:
            if statement.in_broken_cell:
                if statement.node and not working.isdisjoint(statement.binds):
                    refused.add(statement)
            elif not (statement.is_stub or statement.facts.imports):
                working |= statement.binds
        return refused

    def is_function(self, name: str) -> bool:
        """Whether the checks and the student's functions only ever want a function from it."""
        return name in self.parts or name in self.effects.called_by_functions

    def history(self, name: str, reader: Statement | None) -> Iterator[Statement]:
        """The statements that shape what `reader`, or else a check, sees; the latest first."""
        chain = self.chain(name, reader is None, reader is not None and reader.script_only)
        count = len(chain) if reader is None else bisect_left(chain, reader.index, key=_index)
        return (chain[position] for position in range(count - 1, -1, -1))

    def chain(self, name: str, at_end: bool, as_script: bool) -> list[Statement]:
        key = (name, at_end, as_script)
        if key not in self._chains:
            chain = self.writers.get(name, [])
            if at_end and self.is_function(name):
                chain = self._without_results(name, chain)
            elif at_end and any(name in s.binds and not s.is_experiment for s in chain):
                chain = [s for s in chain if not s.is_experiment]  # `doubts` knows of this
            if not as_script and any(name in s.binds and not s.script_only for s in chain):
                chain = [statement for statement in chain if not statement.script_only]
            if self.stars:
                chain = sorted({*chain, *self.stars}, key=_index)
            elif at_end:
                chain = self._in_working_order(name, chain)
            self._chains[key] = chain
        return self._chains[key]

    def _in_working_order(self, name: str, chain: list[Statement]) -> list[Statement]:
        """A cell that adds to a table may sit above the cell that makes the table."""
        first = next((i for i, s in enumerate(chain) if not s.updates(name)), 0)
        return [*chain[first : first + 1], *chain[:first], *chain[first + 1 :]]

    def _without_results(self, name: str, chain: list[Statement]) -> list[Statement]:
        """Drop the likes of `accuracy = accuracy(w, X, y)`, which bury a function in a number."""
        kept: list[Statement] = []
        defined = name in BUILTINS or bool(self.stars and name not in self.parts)
        buried = False
        for statement in chain:
            if name in statement.binds:
                gives_function = self.gives_function(statement, name)
                buried = defined and not gives_function
                defined |= gives_function
                if statement.node is None and not buried:  # the error says more than a stub
                    kept = [earlier for earlier in kept if not earlier.is_stub]
            if not buried:
                kept.append(statement)
        return kept

    def gives_function(self, statement: Statement, name: str, depth: int = 0) -> bool:
        """Whether what the statement binds to a name may well be callable."""
        node = statement.node
        if node is None:
            return statement.location.text.startswith(("def", "class", "async"))
        if isinstance(node, DEFINITIONS + IMPORTS):
            return True
        if name not in statement.facts.binds:  # bound by a function that it calls
            return not statement.trains
        for inner in ast.walk(node):
            if isinstance(inner, DEFINITIONS) and inner.name == name:
                return True
            if isinstance(inner, ast.Assign | ast.AnnAssign) and inner.value:
                targets = inner.targets if isinstance(inner, ast.Assign) else [inner.target]
                if any(name in sharers(target) for target in targets) and self._may_be_function(
                    inner.value, statement, depth
                ):
                    return True
        return any(entry.bound == name for entry in statement.facts.imports)

    def _may_be_function(self, value: ast.expr, statement: Statement, depth: int) -> bool:
        if isinstance(value, ast.Lambda):
            return True
        if depth > _LONGEST_ALIAS_CHAIN:
            return False
        if isinstance(value, ast.Tuple | ast.List | ast.Dict):
            members = value.values if isinstance(value, ast.Dict) else value.elts
            return any(self._may_be_function(member, statement, depth + 1) for member in members)
        if isinstance(value, ast.Attribute):
            return self.effects.is_method(value.attr) or self._names_function(
                split_path(value)[0][0], statement, depth
            )
        if not isinstance(value, ast.Call):
            return any(self._names_function(name, statement, depth) for name in sharers(value))
        callee = split_path(value.func)[0]
        for function in self.effects.functions(callee[0]) if len(callee) == 1 else ():
            chooses = any(self._names_function(n, statement, depth) for n in function.returns)
            if chooses or function.makes_function or function.name == "__call__":
                return True
        wrapped = value.args[:1]  # np.vectorize(f), partial(f, 2), lru_cache()(f)
        return not statement.trains and any(
            isinstance(argument, ast.Name | ast.Lambda | ast.Attribute)
            and self._may_be_function(argument, statement, depth + 1)
            for argument in wrapped
        )

    def _names_function(self, name: str, reader: Statement, depth: int) -> bool:
        binders = self.binders(name)
        # The one before the reader, or else the last in the file.
        source = binders[bisect_left(binders, reader.index, key=_index) - 1] if binders else reader
        if source is reader:
            return name in BUILTINS or bool(self.stars)
        return self.gives_function(source, name, depth + 1)
