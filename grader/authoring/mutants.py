"""Mechanical mutants of a reference: each differs from it in one small way."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult,),
    ast.FloorDiv: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_PAIRS = (("sum", "mean"), ("min", "max"), ("argmin", "argmax"), ("any", "all"), ("zeros", "ones"))
_OPPOSITES = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_DROPPED = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue)


@dataclass(frozen=True)
class Mutant:
    parts: tuple[str, ...]  # those that run the changed line
    line: int
    before: str
    after: str
    source: str


def make_mutants(source: str, parts: list[str]) -> list[Mutant]:
    """Of the code that the parts reach. Whatever else a reference offers is not assessed."""
    definitions = definitions_in(ast.parse(source))
    users: dict[ast.stmt, list[str]] = {}
    for part in parts:
        for definition in reached(part, definitions):
            users.setdefault(definition, []).append(part)
    return [
        Mutant(tuple(using), node.lineno, ast.unparse(node), after, _splice(source, node, after))
        for definition, using in sorted(users.items(), key=lambda pair: pair[0].lineno)
        for node in _mutable(definition)
        for after in map(ast.unparse, _changes(node))
    ]


def definitions_in(module: ast.Module) -> dict[str, ast.stmt]:
    return {name: node for node in module.body for name in _defined(node)}


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else []
    return [target.id for target in targets if isinstance(target, ast.Name)]


def reached(part: str, definitions: dict[str, ast.stmt]) -> list[ast.stmt]:
    names = [part] if part in definitions else []
    for name in names:  # grows as further names are found
        used = {node.id for node in _mutable(definitions[name]) if isinstance(node, ast.Name)}
        names += sorted(used & definitions.keys() - set(names))
    return list(dict.fromkeys(definitions[name] for name in names))


def _mutable(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    """Leaves out annotations, docstrings, and guards against input that no check gives."""
    is_guard = isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise) and not node.orelse
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_guard or is_docstring or isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr):
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child is not annotation:
            yield from _mutable(child)


def _changes(node: ast.expr | ast.stmt) -> Iterator[ast.AST]:
    if isinstance(node, _DROPPED):
        yield ast.Pass()
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(node.op), ()))
        case ast.Compare(ops=[first, *rest]):
            yield from (
                _with(node, ops=[other(), *rest]) for other in _OPERATORS.get(type(first), ())
            )
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert()):
            yield node.operand
        case ast.Constant(value=bool() as value):
            yield ast.Constant(not value)
        case ast.Constant(value=int() | float() as value):
            yield from (ast.Constant(value + step) for step in (1, -1))
        case ast.Attribute(attr="T"):
            yield node.value
        case ast.Attribute(attr=name) if name in _OPPOSITES:
            yield _with(node, attr=_OPPOSITES[name])


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _splice(source: str, node: ast.expr | ast.stmt, text: str) -> str:
    lines = source.encode().splitlines(keepends=True)  # columns count bytes
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)
    text = f"({text})" if isinstance(node, ast.expr) else text
    return (source.encode()[:start] + text.encode() + source.encode()[end:]).decode()
