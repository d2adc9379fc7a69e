"""Finds the values that top-level code could change in a way that its syntax does not show."""

import ast
from collections import defaultdict
from collections.abc import Iterable

from grader.loader.analysis.facts import Facts, split_path
from grader.loader.analysis.statements import Statement

# A right answer cannot depend on how far a script has advanced a random generator.
_STATELESS_CALLS = {
    "float",
    "int",
    "finfo",
    "float64",
    "default_rng",
    "RandomState",
    "Random",
    "getLogger",
}
_STATELESS_NODES = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.Expr),
    *(ast.Assign, ast.Pass, ast.Import, ast.ImportFrom, ast.alias, ast.Try, ast.ExceptHandler),
    *(ast.expr_context, ast.operator, ast.unaryop),
)


def holds_state(statement: Statement) -> bool:
    """Whether it makes anything but constants, imports and plain functions and classes."""
    if statement.mutates or any("cls" in f.body.mutates for f in statement.functions):
        return True
    pending: list[ast.AST | None] = [statement.node]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(decorator_list=[]) | ast.Lambda():
                pending += (*node.args.defaults, *node.args.kw_defaults)
            case ast.ClassDef():
                pending += node.body
            case ast.AnnAssign():
                pending.append(node.value)
            case ast.Call() if split_path(node.func)[0][-1] in _STATELESS_CALLS:
                pass
            case ast.AST() if isinstance(node, _STATELESS_NODES):
                pending += ast.iter_child_nodes(node)
            case ast.AST():
                return True
    return False


def names_in_reach(statements: Iterable[Statement]) -> set[str]:
    """Every name that running these statements could get hold of, in whichever file it is."""
    leads_to: dict[str, list[str]] = defaultdict(list)
    pending: list[str] = []
    for statement in statements:
        pending += _identifiers(statement.facts)
        for function in statement.functions:
            body, local = function.body, function.local
            names = [*_identifiers(body, local), *(body.binds - local)]
            names += [entry.name for entry in body.imports if entry.name]
            if name := function.owner or function.name:
                leads_to[name] += names
            else:
                pending += names
        for entry in statement.facts.imports:
            leads_to[entry.bound].append(entry.name or entry.module)
    reached: set[str] = set()
    while pending:
        reached.add(name := pending.pop())
        pending += leads_to.pop(name, ())
    return reached


def _identifiers(facts: Facts, local: Iterable[str] = ()) -> list[str]:
    return [name for path in facts.paths for name in path[path[0] in local :]]
