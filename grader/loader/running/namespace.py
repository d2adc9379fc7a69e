"""The globals of one student file, each computed when code first looks it up.

Python asks `__builtins__` for any global that it does not find. Ours answers by running the
statements that give the name its value. Each runs once, and sees the names as they would be at
its own place in the file.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from types import TracebackType
from typing import TYPE_CHECKING, Any

from grader.loader.analysis.modules import BUILTINS, Module
from grader.loader.analysis.statements import DEFINITIONS, STAR_HOOK, Statement
from grader.loader.running.importer import Importer
from grader.loader.running.module_object import ABSENT, StudentModule, star_import
from grader.loader.running.snapshots import Snapshots
from grader.loader.running.tripwire import Tripwire
from grader.loader.syntax.compiling import Fault

if TYPE_CHECKING:
    from grader.loader.running.instance import Instance

_IMMUTABLE = {int, float, complex, bool, str, bytes, type(None)}
_DEEPEST = 20  # statements waiting on each other, before the rest are run in a loop instead
_NOTEBOOK_BUILTINS = {"display": lambda *shown, **_: print(*shown)}
# Python turns a real KeyError from a global's lookup into a NameError.
_KeyError = type(
    "KeyError", (LookupError,), {"__module__": "builtins", "__str__": KeyError.__str__}
)


@dataclass(slots=True)
class Outcome:
    statement: Statement
    values: dict[str, Any] = field(default_factory=dict)  # the names that it bound or read
    stars: list[Any] = field(default_factory=list)  # the modules that it star-imported
    forbidden: set[str] = field(default_factory=set)
    error: BaseException | None = None
    traceback: TracebackType | None = None


class _Builtins(dict[str, Any]):
    __slots__ = ("supply",)
    supply: Callable[[str], Any]

    def __missing__(self, name: str) -> Any:
        return self.supply(name)


class Namespace:
    def __init__(self, instance: "Instance", module: Module) -> None:
        self.instance = instance
        self.module = module
        self.importer = Importer(instance.program, module, instance.load, instance.note_forbidden)
        hooks = _Builtins(BUILTINS)
        hooks.supply = self._supply
        hooks.update({"__import__": self.importer, STAR_HOOK: self._import_star})
        for name in module.shadowed_builtins:
            del hooks[name]
        # Dataclasses and pickle look in sys.modules; this name cannot hide a real module.
        self.object = StudentModule("student:" + module.path.removesuffix(".py").replace(".", "_"))
        self.object.__namespace__ = self
        self.globals = vars(self.object)
        path = f"{instance.program.submission.root}/{module.path}"
        self.globals.update(__builtins__=hooks, __file__=path)
        sys.modules[self.object.__name__] = self.object
        self._blank = dict(self.globals)
        self.outcomes: dict[Statement, Outcome] = {}
        self.running: list[Outcome] = []
        self.exporting: set[str] = set()  # names that a star import is asking for
        self.borrowed: set[str] = set()  # builtins, kept among the globals for speed
        self._snapshots = Snapshots()

    def look_up(self, name: str) -> Any:
        """The value that the file gives a name, or ABSENT. Raises what kept it from having one."""
        if name in self.globals:
            return self.globals[name]
        value = self.instance.stand_in(self, name)
        if value is ABSENT:
            value = self._own_value(name)
        if value is not ABSENT:
            self.globals[name] = value
        if not self.running:
            for module, statement in self.instance.program.outside_writers.get(
                (self.module, name), ()
            ):
                self.instance.namespace(module).run(statement)
        return self.globals.get(name, ABSENT)

    def _own_value(self, name: str) -> Any:
        reader = self.running[-1] if self.running else None
        if reader is None:
            value = self.value(name, None)
            if name in self.module.effects.preserved_at_end:
                self._snapshots.take(value, sys.maxsize)
            return value
        statement = reader.statement
        value = self._from_stars(reader, name)
        if value is ABSENT:
            value = self.value(name, statement)
        if value is ABSENT and name not in BUILTINS:
            value = self.value(name, None)  # cells are often run out of order
        if name in statement.mutates:
            if name in statement.preserves:
                self._snapshots.take(value, statement.index)
        elif not any(name in sources for _, sources in statement.facts.links):
            return self._snapshots.seen_from(value, statement.index)
        return value

    def value(self, name: str, reader: Statement | None) -> Any:
        """Go back to the last statement that bound the name, then apply the later changes."""
        value, failure, changes = ABSENT, None, []
        for statement in self.module.history(name, reader):
            writes = name in statement.binds or name in statement.mutates  # or is a star import
            if writes and statement not in self.outcomes and statement.updates(name):
                changes.append(statement)
                continue
            outcome = self.run(statement)
            value = self._result(outcome, name, for_check=reader is None)
            if value is not ABSENT:
                break
            if outcome.error and name in statement.binds:
                failure = outcome if failure is None or statement.node else failure
        for statement in reversed(changes):
            if name in statement.binds or (value is not ABSENT and type(value) not in _IMMUTABLE):
                outcome = self.run(statement)
                changed = self._result(outcome, name, for_check=reader is None)
                if changed is not ABSENT:
                    value = changed
                elif outcome.error:
                    failure = failure or outcome
        if value is ABSENT and failure and (reader is None or name not in BUILTINS):
            raise self._error_of(failure)
        return value

    def _result(self, outcome: Outcome, name: str, for_check: bool) -> Any:
        if name in outcome.statement.binds:
            self._count_forbidden(outcome)
        value = outcome.values.get(name, ABSENT)
        if value is ABSENT:
            return self._from_stars(outcome, name)
        if for_check and not callable(value) and self.module.is_function(name):
            chain = self.module.chain(name, True, False)
            if any(isinstance(statement.node, DEFINITIONS) for statement in chain):
                return ABSENT  # a result has taken the function's name
        return value

    def _count_forbidden(self, outcome: Outcome) -> None:
        for library in outcome.forbidden:
            self.instance.note_forbidden(library)

    def _error_of(self, outcome: Outcome) -> BaseException:
        assert outcome.error is not None
        self._count_forbidden(outcome)
        return outcome.error.with_traceback(outcome.traceback)

    def run(self, statement: Statement) -> Outcome:
        """Run a statement, unless it has run, in globals that hold nothing from other places."""
        if statement not in self.outcomes and len(self.running) == _DEEPEST:
            self._run_inputs(statement)
        if statement in self.outcomes:
            return self.outcomes[statement]
        around = self._swap(self._blank)
        try:
            outcome = self.execute(statement)
        finally:
            values = self._swap(around)
        outcome.values = values
        return outcome

    def _swap(self, values: dict[str, Any]) -> dict[str, Any]:
        before = self.globals.copy()
        self.globals.clear()
        self.globals.update(values)
        return before

    def _run_inputs(self, statement: Statement) -> None:
        """Run a long chain of statements from its start, so that the stack stays shallow."""
        inputs, pending = set(), [statement]
        while pending:
            reader = pending.pop()
            for name in reader.facts.reads:
                source = next(self.module.history(name, reader), None)
                if source and source not in inputs and source not in self.outcomes:
                    inputs.add(source)
                    pending.append(source)
        for source in sorted(inputs, key=lambda source: source.index):
            self.run(source)

    def execute(self, statement: Statement) -> Outcome:
        """Run a statement in the globals as they are, and record how it went."""
        self.outcomes[statement] = outcome = Outcome(statement)
        code = statement.code()
        if isinstance(code, Fault):
            outcome.error = code.error()
            return outcome
        self.running.append(outcome)
        self.instance.running.append(outcome)
        try:
            for name in statement.facts.preloads:
                with suppress(Exception):
                    self.look_up(name)
            exec(code, self.globals)
        except BaseException as error:  # sys.exit() too costs only what depends on it
            outcome.error, outcome.traceback = error, error.__traceback__
        finally:
            self.running.pop()
            self.instance.running.pop()
        return outcome

    def _supply(self, name: str) -> Any:
        try:
            value = self.look_up(name)
        except KeyError as error:
            raise _KeyError(*error.args).with_traceback(error.__traceback__) from None
        if value is ABSENT:
            value = BUILTINS.get(name, ABSENT)
            if not self.running:
                self.borrowed.add(name)
        if value is ABSENT and self.module.is_notebook:
            value = _NOTEBOOK_BUILTINS.get(name, ABSENT)
        if value is ABSENT:
            value = self._from_unopened_star(name)
        self.globals[name] = value
        return value

    def _from_unopened_star(self, name: str) -> Any:
        """A name that nothing else supplies may be from a library that was never opened."""
        for statement in reversed(self.module.stars):
            for source in self.run(statement).stars:
                if isinstance(source, Tripwire) and not name.startswith("_"):
                    return getattr(source, name)
        raise KeyError(name)

    def _import_star(self, name: str, level: int) -> None:
        source = self.importer(name, fromlist=("__name__",), level=level)
        self.running[-1].stars.append(source)
        self.instance.star_imported(self, source)

    def _from_stars(self, outcome: Outcome, name: str) -> Any:
        for source in reversed(outcome.stars):
            if (value := star_import(source, name, name in self.module.parts)) is not ABSENT:
                return value
        return ABSENT
