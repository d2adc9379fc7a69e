"""One run-time state of a submission."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from types import ModuleType
from typing import Any

from grader.loader.doubts import Doubts, overrides_working_code, script_shapes
from grader.loader.modules import Module
from grader.loader.namespace import ABSENT, Namespace, Outcome, StudentModule, public_names
from grader.loader.near_misses import near_miss
from grader.loader.program import Program
from grader.loader.report import Unavailable
from grader.loader.stand_ins import adapt
from grader.loader.statements import Statement

StandIns = Mapping[str, Callable[..., Any]]


class Instance:
    """Runs a statement only when a name that it gives is looked up."""

    def __init__(self, program: Program, stand_ins: StandIns) -> None:
        self.program = program
        self.forbidden_used: set[str] = set()
        self.running: list[Outcome] = []  # in any file
        self.star_requests: set[tuple[Namespace, str]] = set()
        self._stand_ins = stand_ins
        self._namespaces: dict[Module, Namespace] = {}

    def get(self, name: str) -> object:
        """The value of a top-level name. Raises Unavailable, or the student's own exception."""
        try:
            value = self.namespace(self.program.main).look_up(name)
        except SyntaxError as error:
            cell = self.program.submission.cells_by_label.get(error.filename or "")
            if cell is None:
                raise
            location = cell.location(error.lineno or 1)
            message = f"`{name}` cannot be loaded. Syntax error at {location}: {error.msg}"
            raise Unavailable(message, location, broken=True) from None
        if value is ABSENT:
            raise _absence(self.program, name).with_traceback(None)
        return value

    def namespace(self, module: Module) -> Namespace:
        if module not in self._namespaces:
            self._namespaces[module] = Namespace(self, module)
        return self._namespaces[module]

    def load(self, module: Module) -> ModuleType:
        return self.namespace(module).object

    def note_forbidden(self, library: str) -> None:
        """A top-level statement's use counts only once something needs its result."""
        (self.running[-1].forbidden if self.running else self.forbidden_used).add(library)

    def stand_in(self, namespace: Namespace, name: str) -> Any:
        if name not in self._stand_ins:
            return ABSENT
        return adapt(self._stand_ins[name], partial(self._own_version, namespace, name))

    def _own_version(self, namespace: Namespace, name: str) -> object:
        found = self.program.definition(name)
        if found is None:
            return namespace.value(name, None)
        return self.namespace(found[0]).value(found[2], None)

    def star_imported(self, namespace: Namespace, source: object) -> None:
        """Nothing to do: names are taken from `source` as they are looked up."""


class WholeInstance(Instance):
    """Runs each file from top to bottom, carrying on past failures."""

    def __init__(self, program: Program, doubts: Doubts) -> None:
        super().__init__(program, {})
        self._doubts = doubts
        self._replaced: list[tuple[Namespace, str, Any]] = []

    def get(self, name: str) -> object:
        self.namespace(self.program.main)
        self._restore()
        for namespace in self._namespaces.values():
            for helper in self._stand_ins:
                self._replaced.append((namespace, helper, namespace.globals.pop(helper, ABSENT)))
        return super().get(name)

    def use(self, stand_ins: StandIns) -> None:
        self._restore()
        self._stand_ins = stand_ins
        self.forbidden_used.clear()

    def _restore(self) -> None:
        while self._replaced:
            namespace, name, own = self._replaced.pop()
            namespace.globals.pop(name, None)
            if own is not ABSENT:
                namespace.globals[name] = own

    def namespace(self, module: Module) -> Namespace:
        is_new = module not in self._namespaces
        namespace = super().namespace(module)
        if is_new:
            # The state outlives this check's stand-ins, so it is built without them.
            stand_ins, self._stand_ins = self._stand_ins, {}
            self._run_all(namespace)
            self._stand_ins = stand_ins
        return namespace

    def _run_all(self, namespace: Namespace) -> None:
        module, values = namespace.module, namespace.globals
        functions = {}
        names = [name for name in {*module.parts, *module.writers} if module.is_function(name)]
        for statement in module.statements:
            if overrides_working_code(module, statement):
                namespace.outcomes[statement] = Outcome(statement)
            elif self._belongs(module, statement):
                outcome = namespace.execute(statement)
                outcome.values = {name: values[name] for name in statement.binds & values.keys()}
                functions.update((n, values[n]) for n in names if callable(values.get(n)))
        for name in names:
            if name in functions:
                values[name] = functions[name]
            elif not callable(values.get(name)) and name not in module.parts:
                values.pop(name, None)

    def _belongs(self, module: Module, statement: Statement) -> bool:
        """Of a main guard, which is mostly training, only what can matter to the parts runs."""
        if not statement.script_only:
            return True
        needed = (needs.names for needs in self.program.needs.values())
        names = {name for names in needed for owner, name in names if owner is module}
        return module is self.program.main and (
            statement in self._doubts.unpredictable
            or not names.isdisjoint(statement.may_change)
            or script_shapes(module, statement, names)
        )

    def star_imported(self, namespace: Namespace, source: object) -> None:
        if isinstance(source, ModuleType):
            is_library = not isinstance(source, StudentModule)
            for name in public_names(source):
                if not (is_library and name in namespace.module.parts):
                    with suppress(Exception):
                        namespace.globals[name] = getattr(source, name)


@lru_cache(maxsize=64)  # asked again by every check of the part
def _absence(program: Program, name: str) -> Unavailable:
    submission, main = program.submission, program.main
    message = f"`{name}` is not defined in {submission.cells(main.path)[0].file}."
    parts = [*submission.wanted.parts, name]
    if found := near_miss(name, submission.cells(main.path), parts):
        return Unavailable(f"{message} {found.sentence}", found.location, broken=False)
    for module in submission.parsed_modules():
        if module is not main and (binders := module.binders(name)):
            location = binders[-1].location
            hint = f"It is at {location}, but the graded file does not import it from there."
            return Unavailable(f"{message} {hint}", location, broken=False)
    return Unavailable(message, broken=False)
