"""Reads a statement's facts from its syntax."""

import ast
from collections.abc import Iterable
from typing import Any

from grader.loader.analysis.facts import Call, Dotted, Facts, Function, Import, sharers, split_path

_LONGEST_FILE_NAME = 255
_NO_CODE = {"ctx", "op", "ops", "annotation", "returns", "type_comment", "type_params"}
_CHILDREN = {
    kind: [name for name in kind._fields if name not in _NO_CODE]
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}


class Reader:
    """Collects the facts of one scope, and the functions defined in it."""

    def __init__(self, nodes: Iterable[Any], owner: str | None = None) -> None:
        self.facts = Facts()
        self.functions: list[Function] = []
        self._owner = owner
        self._declared_global: set[str] = set()
        self._declared_nonlocal: set[str] = set()
        self._returned: set[str] = set()
        self._optional: set[ast.AST] = set()
        self._pending = pending = list(nodes)[::-1]
        while pending:  # no recursion: a sum of a thousand terms is a thousand deep
            node = pending.pop()
            kind = type(node)
            if kind is list:
                pending += node[::-1]
            elif handler := _HANDLERS.get(kind):
                handler(self, node)
            elif kind in _CHILDREN:
                self._descend(node)

    def _descend(self, node: ast.AST) -> None:
        self._pending += [getattr(node, name) for name in _CHILDREN[type(node)][::-1]]

    def _name(self, node: ast.Name) -> None:
        if type(node.ctx) is ast.Load:
            self.facts.paths.add((node.id,))
            self.facts.values.add(node.id)
        elif type(node.ctx) is ast.Store:
            self.facts.binds.add(node.id)
        else:
            self.facts.preloads.add(node.id)

    def _constant(self, node: ast.Constant) -> None:
        if type(node.value) is str and len(node.value) <= _LONGEST_FILE_NAME:
            self.facts.strings.add(node.value)

    def _path(self, node: ast.expr) -> Dotted:
        path, base = split_path(node)
        if path[0]:
            self.facts.paths.add(path)
        else:
            self._pending.append(base)
        return path

    def _attribute(self, node: ast.Attribute) -> None:
        path = self._path(node)
        self.facts.values.add(path[0])
        if type(node.ctx) is not ast.Load:
            self.facts.mutates |= sharers(node.value)
            self.facts.patches.add(path)

    def _subscript(self, node: ast.Subscript) -> None:
        if type(node.ctx) is not ast.Load:
            self.facts.mutates |= sharers(node.value)
            self.facts.patches.add(split_path(node.value)[0])
        self._pending += (node.slice, node.value)

    def _call(self, node: ast.Call, is_statement: bool = False) -> None:
        arguments: dict[int | str | None, set[str]] = dict(enumerate(map(sharers, node.args)))
        arguments.update((keyword.arg, sharers(keyword.value)) for keyword in node.keywords)
        self._note_call(node.func, arguments, is_statement)
        self._pending += (node.keywords, node.args)
        if self.facts.calls[-1].callee[-1] in ("import_module", "__import__") and node.args:
            module = getattr(node.args[0], "value", None)
            if isinstance(module, str):
                self.facts.imports.append(Import(module, 0, None, None, True, node.lineno))

    def _note_call(
        self, callee: ast.expr, arguments: dict[int | str | None, set[str]], is_statement: bool
    ) -> None:
        path = self._path(callee)
        receiver = sharers(callee) if len(path) > 1 or not path[0] else set()
        self.facts.values |= receiver
        self.facts.calls.append(Call(path, receiver, arguments, is_statement))

    def _expression(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call):
            self._call(node.value, is_statement=True)
        elif not isinstance(node.value, ast.Constant):
            self._pending.append(node.value)

    def _link(self, targets: list[ast.expr], value: ast.expr | None) -> None:
        if value is not None and (sources := sharers(value)):
            self.facts.links.append((set().union(*map(sharers, targets)), sources))

    def _assign(self, node: ast.Assign) -> None:
        if len(node.targets) > 1:  # a = b = []
            names = set().union(*map(sharers, node.targets))
            self.facts.links.append((names, names))
        self._link(node.targets, node.value)
        self._descend(node)

    def _annotated(self, node: ast.AnnAssign) -> None:
        if self._owner:  # dataclasses look for ClassVar and InitVar in the module itself
            for part in ast.walk(node.annotation):
                path = split_path(part)[0]
                if path[-1] in ("ClassVar", "InitVar", "KW_ONLY"):
                    self.facts.preloads.add(path[0])
        if node.value is not None:
            self._link([node.target], node.value)
            self._descend(node)

    def _augmented(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.facts.paths.add((node.target.id,))
            self.facts.values.add(node.target.id)
            self.facts.mutates.add(node.target.id)
        self._descend(node)

    def _loop(self, node: ast.For | ast.comprehension) -> None:
        self._link([node.target], node.iter)
        self._descend(node)

    def _capture(self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
        if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
            self.facts.binds.add(name)
        self._descend(node)

    def _guarded(self, node: ast.Try | ast.With) -> None:
        if isinstance(node, ast.With):
            heads = [getattr(item.context_expr, "func", item) for item in node.items]
            catches = any(split_path(head)[0][-1] == "suppress" for head in heads)
        else:
            catches = bool(node.handlers) and not _only_complains(node)
        if catches:
            self._optional.update(inner for child in node.body for inner in ast.walk(child))
        self._descend(node)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        optional, line = node in self._optional, node.lineno
        for alias in node.names:
            if isinstance(node, ast.Import):
                entry = Import(alias.name, 0, None, alias.asname, optional, line)
            else:
                entry = Import(
                    node.module or "", node.level, alias.name, alias.asname, optional, line
                )
            self.facts.imports.append(entry)
            if entry.name != "*":
                self.facts.binds.add(entry.bound)

    def _global(self, node: ast.Global) -> None:
        self._declared_global.update(node.names)

    def _nonlocal(self, node: ast.Nonlocal) -> None:
        self._declared_nonlocal.update(node.names)

    def _return(self, node: ast.Return) -> None:
        if node.value is not None:
            self._returned |= {""} if isinstance(node.value, ast.Lambda) else sharers(node.value)
            self._pending.append(node.value)

    def _comprehension(self, node: ast.ListComp) -> None:
        self._pending.append(node.generators[0].iter)
        inner = Reader(getattr(node, name) for name in _CHILDREN[type(node)])
        local = set().union(*(sharers(loop.target) for loop in node.generators))
        self.facts.absorb(inner.facts, local)
        self.functions += inner.functions

    def _define(self, node: ast.FunctionDef | ast.ClassDef, hooks: list[ast.expr]) -> None:
        self.facts.binds.add(node.name)
        for hook in hooks:
            self._note_call(hook, {}, False)

    def _class(self, node: ast.ClassDef) -> None:
        self._define(node, node.decorator_list + node.bases)
        self._pending.append(node.keywords)
        inner = Reader(node.body, owner=node.name)
        self.facts.absorb(inner.facts, inner.facts.binds)
        self.facts.paths |= inner.facts.paths  # `size = size` in a class reads the global
        self.facts.preloads |= inner.facts.preloads
        self.facts.links += [({node.name}, sources) for _, sources in inner.facts.links]
        self.functions += inner.functions

    def _function(self, node: ast.FunctionDef | ast.Lambda) -> None:
        if not isinstance(node, ast.Lambda):
            self._define(node, node.decorator_list)
        signature = node.args
        self._pending += (signature.defaults, signature.kw_defaults)
        listed = [*signature.posonlyargs, *signature.args, signature.vararg]
        parameters = [p.arg for p in (*listed, *signature.kwonlyargs, signature.kwarg) if p]
        inner = Reader([node.body])
        body = inner.facts
        local = (body.binds | set(parameters)) - inner._declared_global - inner._declared_nonlocal
        for nested in inner.functions:
            body.absorb(nested.body, nested.local)
        makes_function = any(nested.name in inner._returned for nested in inner.functions)
        name = getattr(node, "name", "")
        returns = inner._returned - local
        self.functions.append(
            Function(name, self._owner, parameters, local, body, makes_function, returns)
        )


def _only_complains(node: ast.Try) -> bool:
    """Whether it is a list of imports with no fallback, of which one should not sink the rest."""
    handling = [statement for handler in node.handlers for statement in handler.body]
    return (
        not node.orelse
        and all(isinstance(statement, ast.Import | ast.ImportFrom) for statement in node.body)
        and all(isinstance(statement, ast.Expr | ast.Pass | ast.Raise) for statement in handling)
    )


_HANDLED: dict[Any, list[type]] = {
    Reader._name: [ast.Name],
    Reader._constant: [ast.Constant],
    Reader._attribute: [ast.Attribute],
    Reader._subscript: [ast.Subscript],
    Reader._call: [ast.Call],
    Reader._expression: [ast.Expr],
    Reader._assign: [ast.Assign],
    Reader._annotated: [ast.AnnAssign],
    Reader._augmented: [ast.AugAssign],
    Reader._loop: [ast.For, ast.comprehension],
    Reader._capture: [ast.MatchAs, ast.MatchStar, ast.MatchMapping],
    Reader._guarded: [ast.Try, ast.With],
    Reader._import: [ast.Import, ast.ImportFrom],
    Reader._global: [ast.Global],
    Reader._nonlocal: [ast.Nonlocal],
    Reader._return: [ast.Return],
    Reader._comprehension: [ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp],
    Reader._class: [ast.ClassDef],
    Reader._function: [ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda],
}
_HANDLERS = {kind: handler for handler, kinds in _HANDLED.items() for kind in kinds}
