"""Decides which parts could fail because a statement was skipped.

A part that rests only on functions, imports and constants is never in doubt, so a wrong answer
does not cost a run of the student's training script.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from grader.loader.analysis.facts import NAMESPACES, Facts
from grader.loader.analysis.modules import Module
from grader.loader.analysis.state import holds_state, names_in_reach
from grader.loader.analysis.statements import Statement
from grader.loader.program import Needs, Program

_REFLECTION = {"exec", "__subclasses__", "run_path", "run_cell_magic", "exec_module"}
_SETTINGS = {"setrecursionlimit", "set_int_max_str_digits", "setcontext", "getcontext"}
_STRICTNESS = {"filterwarnings": "error", "simplefilter": "error", "seterr": "raise"}
_NO_SETTINGS = {"numpy", "random", "warnings", "time", "logging"}  # besides those above
_DISPLAY_LIBRARIES = {"matplotlib", "pylab", "seaborn", "plotly"}
_THREAD_LIBRARIES = {"threading", "concurrent", "multiprocessing", "joblib"}
_READS_FILE = re.compile(r"open|load\w*|read\w*|\w*from(txt|file)|exists|is_?file|listdir|glob")
_WRITES_FILE = re.compile(r"open|(save|dump|to_|write|extract|unpack|copyf)\w*|tofile|chdir")


def _called(scopes: Iterable[Facts]) -> set[str]:
    return {call.callee[-1] for facts in scopes for call in facts.calls}


def writes_unseen(statement: Statement) -> bool:
    """Whether it can give names values in a way that its syntax does not show."""
    if not statement.mutates.isdisjoint({*NAMESPACES, "builtins"}):
        return True
    return bool(_called(statement.reached) & _REFLECTION) or any(
        path[0] == "__builtins__" or path[:2] == ("sys", "modules")
        for facts in statement.reached
        for path in (facts.paths if "setattr" in _called([facts]) else facts.patches)
    )


def _reads_unseen(facts: Facts) -> bool:
    return any(
        call.callee[-1] in _REFLECTION or (call.callee[0] in NAMESPACES and not call.arguments)
        for call in facts.calls
    ) or any(path[:2] == ("sys", "modules") or path[0] == "eval" for path in facts.paths)


def _changes_settings(facts: Facts) -> bool:
    called = _called([facts])
    return bool(called & _SETTINGS) or any(
        _STRICTNESS[name] in facts.strings for name in called & _STRICTNESS.keys()
    )


class Doubts:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._runnable = {
            statement: module
            for module in program.modules
            for statement in module.statements
            if module is program.main or not statement.script_only
        }
        self.unpredictable = {  # could affect any part
            statement
            for statement, module in self._runnable.items()
            if statement not in module.always_run
            and (writes_unseen(statement) or any(map(_changes_settings, statement.reached)))
        }

    def hang_over(self, needs: Needs) -> bool:
        scopes = [
            facts
            for statement, module in needs.statements.items()
            for facts in (statement.facts, *map(module.effects.outer, statement.functions))
        ]
        return (
            bool(self.unpredictable)
            or any(module.effects.is_incomplete for module in needs.modules)
            or any(map(_reads_unseen, scopes))
            or self._shares_state(needs)
            or self._shares_library(needs)
            or self._shares_files(needs, scopes)
            or self._depends_on_how_it_is_run(needs)
        )

    def _shares_state(self, needs: Needs) -> bool:
        if not needs.names.isdisjoint(self._program.outside_writers):
            return True
        for module, name in needs.names:
            for statement in module.writers.get(name, ()):
                if statement.script_only:
                    continue
                if name not in statement.binds and statement not in needs.statements:
                    return True  # such as a change to the class of an object that is needed
                if statement.is_experiment and not module.is_function(name):
                    return True
        changeable = {name for module, name in needs.names if name in module.effects.written}
        for statement in filter(holds_state, needs.statements):
            changeable |= statement.binds | statement.mutates
        return bool(changeable) and not changeable.isdisjoint(self._names_in_reach)

    @cached_property
    def _names_in_reach(self) -> set[str]:
        return names_in_reach(self._runnable)

    def _shares_library(self, needs: Needs) -> bool:
        used = {entry.module.partition(".")[0] for entry in needs.imports}
        if used & _THREAD_LIBRARIES:  # names are computed on demand, which is not thread-safe
            return True
        return not used.isdisjoint(self._configured_libraries)

    @cached_property
    def _configured_libraries(self) -> set[str]:
        """Those that top-level code assigns into, or calls for no result."""
        found = set()
        for module in self._program.modules:
            scopes = {
                id(facts): facts
                for statement in module.statements
                if statement in self._runnable and statement not in module.always_run
                for facts in statement.reached
            }.values()
            calls = [call for facts in scopes for call in facts.calls if call.is_statement]
            patched = {path[0] for facts in scopes for path in facts.patches}
            patched.update(*(c.arguments.get(0, ()) for c in calls if c.callee == ("setattr",)))
            called = {call.callee[0] for call in calls}
            for entry in module.imports:
                library = entry.module.partition(".")[0]
                if entry.bound in patched or (
                    entry.bound in called and library not in _NO_SETTINGS
                ):
                    found.add(library)
        return found - _DISPLAY_LIBRARIES

    def _shares_files(self, needs: Needs, scopes: list[Facts]) -> bool:
        if not any(map(_READS_FILE.fullmatch, _called(scopes))):
            return False
        skipped = (f for s in self._runnable if s not in needs.statements for f in s.reached)
        return any(map(_WRITES_FILE.fullmatch, _called(skipped)))

    def _depends_on_how_it_is_run(self, needs: Needs) -> bool:
        if any(s in module.refused_by_jupyter for s, module in needs.statements.items()):
            return True
        main = self._program.main
        names = {name for module, name in needs.names if module is main}
        return any(
            s.script_only and s not in needs.statements and script_shapes(main, s, names)
            for s in main.statements
        )


def script_shapes(module: Module, statement: Statement, names: set[str]) -> bool:
    """Whether running the file as a script would give one of `names` another value."""
    if module.is_notebook:
        return False
    written = (statement.binds | statement.mutates) & names
    imported = {entry.bound for entry in statement.facts.imports}
    return any(statement in module.chain(name, True, True) for name in written - imported)
