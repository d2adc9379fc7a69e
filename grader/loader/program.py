"""A main file with its helpers, and everything in them that a name can depend on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from grader.loader.analysis.facts import Dotted, Import
from grader.loader.analysis.modules import Module
from grader.loader.analysis.statements import IMPORTS, Statement
from grader.loader.submission import Submission
from grader.loader.syntax.compiling import Fault

_LONGEST_PATH = 8  # keeps `from a import a` cycles from growing a name for ever


@dataclass
class Needs:
    """An upper bound: which of these really run is decided as the code looks names up."""

    statements: dict[Statement, Module] = field(default_factory=dict)
    names: set[tuple[Module, str]] = field(default_factory=set)
    modules: set[Module] = field(default_factory=set)
    imports: set[Import] = field(default_factory=set)  # of outside modules


class Program:
    def __init__(self, submission: Submission, main: Module) -> None:
        self.submission = submission
        self.main = main
        self.modules = [main]
        known = {main}
        for module in self.modules:
            for entry in module.imports:
                chain = self.find(module, entry.module, entry.level)
                if chain and entry.name and (child := submission.child(chain[-1], entry.name)):
                    chain = [*chain, child]
                self.modules += [helper for helper in chain if helper not in known]
                known.update(chain)
            self._set_aside_unusable_imports(module)

    def _set_aside_unusable_imports(self, module: Module) -> None:
        """A late `from scipy.special import softmax` must not bury the student's own."""
        libraries, forbidden = self.submission.libraries, self.submission.wanted.forbidden
        for statement in module.statements:
            if not isinstance(statement.node, IMPORTS) or statement.has_star:
                continue
            entry = statement.facts.imports[0]
            top = entry.module.partition(".")[0]
            if (
                module.binders(entry.bound)[0] is not statement
                and not self.find(module, entry.module, entry.level)
                and (top in forbidden or not libraries.has(top))
            ):
                statement.script_only = True

    def find(self, importer: Module, dotted: str, level: int) -> list[Module]:
        return self.submission.find(self.main, importer, dotted, level)

    @cached_property
    def needs(self) -> dict[str, Needs]:
        """By part. Also compiles what the parts need, which finds the remaining syntax errors."""
        return {part: _Search(self, part).needs for part in self.submission.wanted.parts}

    def target(self, importer: Module, entry: Import, rest: Dotted) -> tuple[Module, Dotted] | None:
        """Where `<imported name>.<rest>` leads among the student's files."""
        chain = self.find(importer, entry.module, entry.level)
        if not chain:
            return None
        module = chain[-1] if entry.name or entry.alias else chain[0]
        path = (entry.name, *rest) if entry.name and entry.name != "*" else rest
        while path and (child := self.submission.child(module, path[0])):
            binders = module.binders(path[0])
            if binders and module is not importer:
                break
            module, path = child, path[1:]
        return module, path[:_LONGEST_PATH]

    def targets(self, module: Module, path: Dotted) -> Iterator[tuple[Module, Dotted]]:
        for bound, rest in (("*", path), (path[0], path[1:])):
            for entry in module.imports_of.get(bound, ()):
                if (target := self.target(module, entry, rest)) and target[1]:
                    yield target

    def definition(self, name: str) -> tuple[Module, Statement, str] | None:
        """The statement whose result a check gets for a name, followed into helper files."""
        return self._definition(self.main, name, set())

    def _definition(
        self, module: Module, name: str, seen: set[tuple[Module, str]]
    ) -> tuple[Module, Statement, str] | None:
        if (module, name) in seen or len(seen) > 200:
            return None
        seen.add((module, name))
        broken = None
        for statement in module.history(name, None):
            for entry in statement.facts.imports:
                if entry.name == "*" or entry.bound == name:
                    target = self.target(module, entry, (name,) if entry.name == "*" else ())
                    found = target and target[1] and self._definition(target[0], target[1][0], seen)
                    if found:
                        return found
            if name in statement.binds:
                if not isinstance(statement.code(), Fault):
                    return module, statement, name
                broken = broken or (module, statement, name)
        return broken

    @cached_property
    def outside_writers(self) -> dict[tuple[Module, str], list[tuple[Module, Statement]]]:
        """The statements that change a name of another file: `config.RATE = 2`, `util.setup()`."""
        writers = defaultdict(list)
        for module in self.modules if len(self.modules) > 1 else ():
            for statement in module.statements:
                if not (statement.script_only or statement.trains):
                    for name in self._written_outside(module, statement):
                        writers[name].append((module, statement))
        return dict(writers)

    def _written_outside(self, module: Module, statement: Statement) -> set[tuple[Module, str]]:
        written = set()
        for facts in statement.reached:
            for path in facts.patches | {(name,) for name in statement.mutates}:
                written |= {(helper, rest[0]) for helper, rest in self.targets(module, path)}
            for call in facts.calls:
                for helper, rest in self.targets(module, call.callee):
                    if rest[0] not in helper.parts:
                        written |= {(helper, name) for name in helper.effects.writes(rest[0])}
                    if len(rest) > 1 and call.is_statement:  # helper.TABLE.update(...)
                        written.add((helper, rest[0]))
        return {(helper, name) for helper, name in written if helper is not module}


class _Search:
    """Follows names from a part through the statements that could give them values."""

    def __init__(self, program: Program, part: str) -> None:
        self._program = program
        self.needs = Needs(modules={program.main})
        self._pending: list[tuple[Module, Dotted, Statement | None]] = [
            (program.main, (part,), None)
        ]
        self._seen: set[tuple[Module, Dotted, Statement]] = set()
        asked = set()
        while self._pending:
            request = self._pending.pop()
            if request not in asked:
                asked.add(request)
                self._look_up(*request)

    def _look_up(self, module: Module, path: Dotted, reader: Statement | None) -> None:
        name = path[0]
        self.needs.names.add((module, name))
        for other, statement in self._program.outside_writers.get((module, name), ()):
            self._add(other, statement)
        for statement in module.history(name, reader):
            if (module, path, statement) in self._seen:
                return
            self._seen.add((module, path, statement))
            self._add(module, statement)
            for entry in statement.facts.imports:
                if entry.name == "*" or entry.bound == name:
                    self._follow(module, entry, path if entry.name == "*" else path[1:])
            if statement.surely_replaces(name) and not isinstance(statement.code(), Fault):
                return
        if reader is not None and name not in reader.binds:
            self._pending.append((module, path, None))  # it may be defined further down

    def _add(self, module: Module, statement: Statement) -> None:
        if statement in self.needs.statements:
            return
        self.needs.statements[statement] = module
        self.needs.modules.add(module)
        statement.code()
        self._pending += [(module, path, statement) for path in statement.paths]
        scopes = [module.effects.outer(function) for function in statement.functions]
        for facts in scopes:
            self._pending += [(module, path, None) for path in facts.paths]
        if not isinstance(statement.node, IMPORTS):
            scopes.append(statement.facts)
        for facts in scopes:
            for entry in facts.imports:
                for rest in [(), *(path[1:] for path in facts.paths if path[0] == entry.bound)]:
                    self._follow(module, entry, rest)

    def _follow(self, module: Module, entry: Import, rest: Dotted) -> None:
        target = self._program.target(module, entry, rest)
        if target is None:
            self.needs.imports.add(entry)
            return
        helper, path = target
        self.needs.modules.update(self._program.find(module, entry.module, entry.level), [helper])
        if path:
            self._pending.append((helper, path, None))
        if entry.name == "*":
            self._pending.append((helper, ("__all__",), None))
