"""Decides which parts could fail because a statement was skipped."""

import re

from grader.loader.analysis.facts import Call, Facts
from grader.loader.analysis.modules import Module
from grader.loader.analysis.statements import Statement
from grader.loader.program import Needs, Program

_REFLECTION = {"exec", "globals", "vars", "locals"}
_SETTINGS = {
    *("seterr", "seterrcall", "setrecursionlimit", "set_int_max_str_digits", "chdir"),
    *("setcontext", "getcontext", "run_path", "run_cell_magic", "exec_module"),
}
_WARNING_FILTERS = {"filterwarnings", "simplefilter"}
_DISPLAY_LIBRARIES = {"matplotlib", "pylab", "seaborn", "plotly"}
_FILE_NAME = re.compile(r"[\w /.-]*\w\.[A-Za-z]\w{1,5}")


def reflects(facts: Facts) -> bool:
    """Whether code reaches names in a way that its syntax does not show."""
    return any(map(_is_reflective, facts.calls)) or any(
        path[0] in ("builtins", "__builtins__") or path[:2] == ("sys", "modules")
        for path in facts.patches | {call.callee for call in facts.calls}
    )


def _is_reflective(call: Call) -> bool:
    name = call.callee[0]
    if name == "setattr":
        return not call.arguments.get(0, set()).isdisjoint({"sys", "builtins"})
    return name in _REFLECTION and (name == "exec" or not call.arguments)


def _changes_settings(facts: Facts) -> bool:
    called = {call.callee[-1] for call in facts.calls}
    return bool(called & _SETTINGS or (called & _WARNING_FILTERS and "error" in facts.strings))


class Doubts:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.unpredictable: set[Statement] = set()  # could affect any part
        self._patched_libraries: set[str] = set()
        self._changes_path = False
        for module in program.modules:
            for statement in module.statements:
                if module is program.main or not statement.script_only:
                    self._inspect(module, statement)

    def _inspect(self, module: Module, statement: Statement) -> None:
        for facts in statement.reached:
            if reflects(facts) or _changes_settings(facts):
                self.unpredictable.add(statement)
            self._changes_path |= any(path[:2] == ("sys", "path") for path in facts.paths)
            patched = {path[0] for path in facts.patches}
            for call in facts.calls:
                if call.callee == ("setattr",):
                    patched.update(call.arguments.get(0, ()))
            for entry in module.imports if patched else ():
                if entry.bound in patched:
                    self._patched_libraries.add(entry.module.partition(".")[0])
        self._patched_libraries -= _DISPLAY_LIBRARIES

    def hang_over(self, needs: Needs) -> bool:
        if self.unpredictable:
            return True
        libraries = self._program.submission.libraries
        if self._changes_path and any(libraries.lacks(entry.module) for entry in needs.imports):
            return True
        if any(e.module.partition(".")[0] in self._patched_libraries for e in needs.imports):
            return True
        if any(name in module.outside_writers for module, name in needs.names):
            return True
        return any(self._doubt_in(module, needs) for module in needs.modules)

    def _doubt_in(self, module: Module, needs: Needs) -> bool:
        names = {name for owner, name in needs.names if owner is module}
        needed = [statement for statement, owner in needs.statements.items() if owner is module]
        bodies = [module.effects.outer(f) for statement in needed for f in statement.functions]
        if any(map(reflects, bodies)):
            return True
        own_state = {name for facts in bodies for name in facts.binds | facts.mutates}
        strings = {text for s in needed for text in s.facts.strings}
        strings.update(text for facts in bodies for text in facts.strings)
        file_names = {text for text in strings if _FILE_NAME.fullmatch(text)}
        read: set[str] = set()
        for statement in module.statements:
            if not read.isdisjoint(statement.mutates):
                return True  # a needed statement may have kept hold of what this one changes
            if statement in needs.statements:
                read |= {path[0] for path in statement.paths} - statement.mutates
                read -= {entry.bound for entry in module.imports}
                if overrides_working_code(module, statement):
                    return True
            elif module is self._program.main or not statement.script_only:
                if (statement.may_change & names) - own_state:
                    return True
                if any(not file_names.isdisjoint(facts.strings) for facts in statement.reached):
                    return True  # it may write a file that the part reads
                if statement.script_only and script_shapes(module, statement, names):
                    return True
        return False


def script_shapes(module: Module, statement: Statement, names: set[str]) -> bool:
    """Whether running the file as a script would give one of `names` another value."""
    written = (statement.binds | statement.mutates) & names
    imported = {entry.bound for entry in statement.facts.imports}
    return any(statement in module.chain(name, True, True) for name in written - imported)


def overrides_working_code(module: Module, statement: Statement) -> bool:
    """Whether Jupyter, which refuses a whole cell for one error, would keep an earlier value."""
    return statement.in_broken_cell and any(
        earlier.index < statement.index
        and not (earlier.in_broken_cell or earlier.is_stub or earlier.facts.imports)
        for name in (statement.binds if statement.node else ())
        for earlier in module.binders(name)[:1]
    )
