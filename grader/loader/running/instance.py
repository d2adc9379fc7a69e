"""One run-time state of a submission."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from types import ModuleType
from typing import Any

from grader.loader.analysis.modules import Module
from grader.loader.near_misses import near_miss
from grader.loader.program import Program
from grader.loader.report import Unavailable
from grader.loader.running.module_object import ABSENT
from grader.loader.running.namespace import Namespace, Outcome
from grader.loader.running.stand_ins import adapt

StandIns = Mapping[str, Callable[..., Any]]


class Instance:
    """Runs a statement only when a name that it gives is looked up."""

    def __init__(self, program: Program, stand_ins: StandIns) -> None:
        self.program = program
        self.forbidden_used: set[str] = set()
        self.running: list[Outcome] = []  # in any file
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
            self._start(self._namespaces[module])
        return self._namespaces[module]

    def _start(self, namespace: Namespace) -> None:
        for statement in namespace.module.always_run:
            namespace.run(statement)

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
