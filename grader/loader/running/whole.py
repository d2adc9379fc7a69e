"""The second try: the state that running every statement gives."""

from contextlib import suppress
from types import ModuleType
from typing import Any

from grader.loader.analysis.modules import Module
from grader.loader.analysis.statements import Statement
from grader.loader.doubts import Doubts, script_shapes
from grader.loader.program import Program
from grader.loader.running.instance import Instance, StandIns
from grader.loader.running.module_object import ABSENT, StudentModule, public_names
from grader.loader.running.namespace import Namespace, Outcome


class WholeInstance(Instance):
    """Runs each file from top to bottom, carrying on past failures."""

    def __init__(self, program: Program, doubts: Doubts) -> None:
        super().__init__(program, {})
        self._doubts = doubts
        self._needed_names = {name for needs in program.needs.values() for _, name in needs.names}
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

    def _start(self, namespace: Namespace) -> None:
        # The state outlives this check's stand-ins, so it is built without them.
        stand_ins, self._stand_ins = self._stand_ins, {}
        self._run_all(namespace)
        self._stand_ins = stand_ins

    def _run_all(self, namespace: Namespace) -> None:
        module, values = namespace.module, namespace.globals
        functions: dict[str, Any] = {}
        names = set(filter(module.is_function, {*module.parts, *module.writers}))
        for statement in module.statements:
            if statement in module.refused_by_jupyter:
                namespace.outcomes[statement] = Outcome(statement)
            elif self._belongs(module, statement):
                outcome = namespace.execute(statement)
                outcome.values = {name: values[name] for name in statement.binds if name in values}
                unseen = statement.has_star or statement in self._doubts.unpredictable
                written = names if unseen else names & statement.binds
                functions.update((n, values[n]) for n in written if callable(values.get(n)))
        for name in names:
            if name in functions:
                values[name] = functions[name]
            elif not callable(values.get(name)) and name not in module.parts:
                values.pop(name, None)

    def _belongs(self, module: Module, statement: Statement) -> bool:
        """Of a main guard, which is mostly training, only what can matter to the parts runs."""
        if not statement.script_only:
            return True
        return module is self.program.main and (
            statement in self._doubts.unpredictable
            or script_shapes(module, statement, self._needed_names)
        )

    def star_imported(self, namespace: Namespace, source: object) -> None:
        if isinstance(source, ModuleType):
            is_library = not isinstance(source, StudentModule)
            for name in public_names(source):
                if not (is_library and name in namespace.module.parts):
                    with suppress(Exception):
                        namespace.globals[name] = getattr(source, name)
