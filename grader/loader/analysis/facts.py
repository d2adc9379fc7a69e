"""What a piece of code does with names: which it uses, binds and changes."""

import ast
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Dotted = tuple[str, ...]  # np.linalg.norm is ("np", "linalg", "norm")

NAMESPACES = {"globals", "locals", "vars"}
_VIEW_METHODS = {"get", "setdefault", "values", "items", "reshape", "ravel", "view", "transpose"}
_VIEW_FUNCTIONS = {"asarray", "enumerate", "zip", "reversed", "iter", "partial", "getattr"}


class Import(NamedTuple):
    module: str
    level: int
    name: str | None  # what follows `from module import`
    alias: str | None
    optional: bool  # inside a `try`, so the student has planned for its absence
    line: int

    @property
    def bound(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]


class Call(NamedTuple):
    callee: Dotted  # begins with "" when it is a method of some expression
    receiver: set[str]
    arguments: dict[int | str | None, set[str]]  # the names that each argument may share data with
    is_statement: bool


@dataclass(slots=True)
class Facts:
    """What some code does when it runs, leaving out the bodies of functions that it defines."""

    paths: set[Dotted] = field(default_factory=set)
    values: set[str] = field(default_factory=set)  # names read other than to call them
    binds: set[str] = field(default_factory=set)
    mutates: set[str] = field(default_factory=set)
    patches: set[Dotted] = field(default_factory=set)  # attributes that are assigned to
    preloads: set[str] = field(default_factory=set)  # must be present without being looked up
    calls: list[Call] = field(default_factory=list)
    links: list[tuple[set[str], set[str]]] = field(default_factory=list)  # targets, sources
    imports: list[Import] = field(default_factory=list)
    strings: set[str] = field(default_factory=set)

    @property
    def reads(self) -> set[str]:
        return {path[0] for path in self.paths}

    def absorb(self, inner: "Facts", local: set[str]) -> None:
        """Add what an inner scope does to names other than its own."""
        hidden = local - {entry.bound for entry in inner.imports}
        self.paths.update(path for path in inner.paths if path[0] not in hidden)
        self.patches.update(path for path in inner.patches if path[0] not in hidden)
        self.values |= inner.values - local
        self.binds |= inner.binds - local
        self.mutates |= inner.with_sources(inner.mutates) - local
        self.calls += inner.calls
        self.imports += inner.imports
        self.strings |= inner.strings

    def with_sources(self, names: set[str]) -> set[str]:
        """These names, and those that they were made to share data with."""
        found = set(names)
        for targets, sources in (*self.links, *reversed(self.links)):
            if targets & found:
                found |= sources
        return found


@dataclass(slots=True, eq=False)
class Function:
    name: str  # for a lambda, empty
    owner: str | None  # the class, for a method
    parameters: list[str]
    local: set[str]
    body: Facts
    makes_function: bool
    returns: set[str]  # the globals that it may hand back


def split_path(node: ast.AST) -> tuple[Dotted, ast.AST]:
    """The dotted name that an expression ends in, and the expression that it starts from."""
    path: Dotted = ()
    while type(node) is ast.Attribute:
        path, node = (node.attr, *path), node.value
    return (node.id if type(node) is ast.Name else "", *path), node


def sharers(expression: ast.expr) -> set[str]:
    """The names whose objects the value may be, be a part of, or hold."""
    if type(expression) is ast.Name:
        return {expression.id}
    names = set()
    pending: list[Any] = [expression]
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind is ast.Name:
            names.add(node.id)
        elif kind in (ast.Attribute, ast.Subscript, ast.Starred, ast.NamedExpr):
            pending.append(node.value)
        elif kind in (ast.Tuple, ast.List, ast.Set):
            pending += node.elts
        elif kind in (ast.Dict, ast.BoolOp):
            pending += node.values
        elif kind is ast.IfExp:
            pending += (node.body, node.orelse)
        elif kind is ast.Call:
            called = split_path(node.func)[0][-1]
            if called in _VIEW_METHODS:
                pending.append(node.func)
            elif called in NAMESPACES:
                pending += node.args or [node.func]
            elif called in _VIEW_FUNCTIONS:
                pending += (*node.args, *(keyword.value for keyword in node.keywords))
    return names
