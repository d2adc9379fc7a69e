"""Works out which globals each statement changes, through calls and shared objects too."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable

from grader.loader.analysis.facts import NAMESPACES, Call, Facts, Function
from grader.loader.analysis.statements import ASSIGNMENTS, Statement

_CHANGE_RECEIVER = {
    *("append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "add", "discard"),
    *("update", "setdefault", "popitem", "appendleft", "extendleft", "popleft", "rotate", "put"),
    *("difference_update", "intersection_update", "symmetric_difference_update", "subtract"),
    *("move_to_end", "fill", "resize", "setflags", "register", "fit", "send"),
    *("__setitem__", "__setattr__", "__next__"),
}
_CHANGE_FIRST_ARGUMENT = {
    *("shuffle", "fill_diagonal", "copyto", "put", "place", "putmask", "put_along_axis", "at"),
    *("heappush", "heappop", "heapify", "insort", "setattr", "delattr", "setitem", "next"),
}
_ROUNDS = 8  # how many calls deep an argument is followed
_LARGEST_GROUP = 64  # of names that share data
_MOST_VISITS = 100_000  # to functions; beyond it calls are not followed, so time stays linear


class Effects:
    """The functions of one file, and what calling each can do."""

    def __init__(self, statements: list[Statement], parts: Collection[str]) -> None:
        self._parts = set(parts)
        self._named: dict[str, list[Function]] = defaultdict(list)
        self._methods: dict[str, list[Function]] = defaultdict(list)
        self._holds: dict[str, set[str]] = defaultdict(set)  # `steps = [setup]`
        self._modules = {e.bound for s in statements for e in s.facts.imports if e.name is None}
        self._reachable: dict[frozenset[str], set[Function]] = {}
        self._outer: dict[Function, Facts] = {}
        self._visits = 0
        for statement in statements:
            self._index(statement)
        functions = [function for statement in statements for function in statement.functions]
        self._data = {name for statement in statements for name in _data_bound_by(statement)}
        self._data.update(
            NAMESPACES, *(function.body.binds - function.local for function in functions)
        )
        self._settle(functions)
        self._part_code = self.reach(self._parts)
        mutated = {name for facts in self._outer.values() for name in facts.mutates}
        self.written = mutated.union(*(facts.binds for facts in self._outer.values()))
        self.called_by_functions = {n for facts in self._outer.values() for n in facts.reads}
        self.called_by_functions -= {n for facts in self._outer.values() for n in facts.values}
        for statement in statements:
            self._describe(statement)
        self.preserved_at_end = self._follow_sharing(statements) & mutated

    @property
    def is_incomplete(self) -> bool:
        return self._visits > _MOST_VISITS

    def _visit(self, functions: Collection[Function]) -> Collection[Function]:
        self._visits += len(functions)
        return () if self.is_incomplete else functions

    def outer(self, function: Function) -> Facts:
        """What a function does to names that are not its own."""
        return self._outer[function]

    def functions(self, name: str) -> list[Function]:
        return self._named.get(name, [])

    def is_method(self, name: str) -> bool:
        return name in self._methods

    def writes(self, name: str) -> set[str]:
        """The globals that calling this name can change."""
        reached = [self._outer[function] for function in self.reach([name])]
        return {changed for facts in reached for changed in facts.binds | facts.mutates}

    def _index(self, statement: Statement) -> None:
        for function in statement.functions:
            if function.owner:
                self._methods[function.name].append(function)
                if function.name.startswith("__") or function.owner in self._parts:
                    self._named[function.owner].append(function)
            else:
                for name in [function.name] if function.name else statement.facts.binds:
                    self._named[name].append(function)
        for targets, sources in statement.facts.links:
            for target in targets:
                self._holds[target] |= sources

    def _settle(self, functions: list[Function]) -> None:
        """Find the arguments that each function changes, which depends on those it calls."""
        for _ in range(_ROUNDS):
            settled = True
            for function in functions:
                body = function.body
                changed = body.with_sources(body.mutates | self._changed_by(body.calls))
                settled &= changed.isdisjoint(set(function.parameters) - body.mutates)
                body.mutates = changed
            if settled:
                break
        for function in functions:
            self._outer[function] = outer = Facts()
            outer.absorb(function.body, function.local)
            outer.mutates = self._plausible(outer.mutates, outer)

    def _plausible(self, changed: set[str], facts: Facts) -> set[str]:
        """Functions and imports change only when named outright: not by `x = np.append(x, 1)`."""
        named = {path[0] for path in facts.patches}
        named.update(c.callee[0] for c in facts.calls if c.is_statement and len(c.callee) > 1)
        return (changed & self._data) | (changed & named - self._modules)

    def _changed_by(self, calls: list[Call]) -> set[str]:
        changed: set[str] = set()
        for call in calls:
            name = call.callee[-1]
            if call.receiver and call.callee[0] not in self._modules:
                if name in _CHANGE_RECEIVER or "inplace" in call.arguments:
                    changed |= call.receiver
                for method in self._visit(self._methods.get(name, ())):
                    changed |= _changed_arguments(method, call, first=call.receiver)
            elif len(call.callee) == 1 and name not in self._parts:
                for function in self._visit(self.functions(name)):
                    changed |= _changed_arguments(function, call, set() if function.owner else None)
            if name in _CHANGE_FIRST_ARGUMENT:
                changed.update(call.arguments.get(0, ()))
            changed.update(call.arguments.get("out", ()))
        return changed

    def _callees(self, facts: Facts) -> set[str]:
        """The names that this code may call. Methods are written `.name`."""
        names: set[str] = set()
        for call in facts.calls:
            names.update(call.receiver if call.callee == ("",) else call.callee[:1])
            if len(call.callee) > 1 and call.callee[0] not in self._modules:
                names.add("." + call.callee[-1])
            for passed in call.arguments.values():
                names |= passed
        return names

    def reach(self, names: Iterable[str]) -> Collection[Function]:
        """Every function that can run once these names are called."""
        if self.is_incomplete:
            return ()
        key = frozenset(n for n in names if n in self._named or n in self._holds or n[:1] == ".")
        if key not in self._reachable:
            found: set[Function] = set()
            seen, pending = set(key), list(key)
            while pending:
                name = pending.pop()
                further = set(self._holds.get(name, ()))
                is_method = name[:1] == "."
                for function in (
                    self._methods.get(name[1:], ()) if is_method else self.functions(name)
                ):
                    if function not in found:
                        found.add(function)
                        further |= self._callees(function.body) - function.local
                        further |= self._outer[function].reads
                pending += further - seen
                seen |= further
            self._reachable[key] = found
            self._visits += len(seen)
        return self._visit(self._reachable[key])

    def _describe(self, statement: Statement) -> None:
        own = statement.facts
        reached = self.reach(self._callees(own))
        called = {call.callee[0] for call in own.calls}
        called.update(name for function in reached for name in self._outer[function].reads)
        statement.trains = not called.isdisjoint(self._parts)
        statement.binds = set(own.binds)
        statement.mutates = self._plausible(own.mutates | self._changed_by(own.calls), own)
        statement.mutates |= own.mutates & {path[0] for path in own.patches}
        statement.paths = set(own.paths)
        statement.reached = [own]
        for function in reached:
            facts = self._outer[function]
            statement.reached.append(facts)
            statement.paths |= facts.paths
            # A part's own counters and logs are no reason to repeat the student's training.
            if not (statement.trains and function in self._part_code):
                statement.binds |= facts.binds
                statement.mutates |= facts.mutates

    def _follow_sharing(self, statements: list[Statement]) -> set[str]:
        """Extend each change to the names that share the object. Gives the names last read."""
        groups: dict[str, set[str]] = {}
        read: set[str] = set()  # since they were last changed
        for statement in statements:
            facts = statement.facts
            if isinstance(statement.node, ASSIGNMENTS):
                for name in facts.binds - facts.values:
                    groups.pop(name, set()).discard(name)
            for targets, sources in facts.links:
                names = (targets | sources) & self._data
                group = names.union(*(groups.get(name, ()) for name in names))
                if len(group) <= _LARGEST_GROUP:
                    groups.update(dict.fromkeys(group, group))
            shared = set().union(*(groups.get(name, ()) for name in statement.mutates))
            if not read.isdisjoint(shared | statement.mutates):
                statement.preserves = shared | statement.mutates
                read -= statement.preserves
            if not statement.trains:
                statement.mutates |= shared
            read |= {path[0] for path in statement.paths} - statement.mutates
        return read


def _data_bound_by(statement: Statement) -> set[str]:
    if isinstance(statement.node, ast.FunctionDef) and not statement.node.decorator_list:
        return set()
    return statement.facts.binds - {entry.bound for entry in statement.facts.imports}


def _changed_arguments(function: Function, call: Call, first: set[str] | None) -> set[str]:
    """`first` is what a method is called on."""
    changed: set[str] = set()
    is_bound = first is not None and function.parameters[:1] in (["self"], ["cls"])
    for position, parameter in enumerate(function.parameters, -is_bound):
        if parameter in function.body.mutates:
            changed.update(first or () if position < 0 else call.arguments.get(position, ()))
            changed.update(call.arguments.get(parameter, ()))
    return changed
