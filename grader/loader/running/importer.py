"""The `__import__` of student code. It never puts a student's file on the worker's own path."""

import builtins
import importlib
import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

from grader.loader.analysis.modules import Module
from grader.loader.program import Program
from grader.loader.running.tripwire import ForbiddenLibrary, Tripwire


class Importer:
    def __init__(
        self,
        program: Program,
        module: Module,
        load: Callable[[Module], ModuleType],
        report_forbidden: Callable[[str], None],
    ) -> None:
        self._program = program
        self._module = module
        self._load = load
        self._report_forbidden = report_forbidden

    def __call__(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if fromlist == [] and globals is not None and globals is locals:
            # A C extension is importing for itself, and finds this hook in its caller's frame.
            return builtins.__import__(name)
        if chain := self._program.find(self._module, name, level):
            loaded = [self._load(module) for module in chain]
            return loaded[-1] if fromlist else loaded[0]
        if level:
            raise ModuleNotFoundError(f"No module named {'.' * level + name!r}", name=name)
        top = name.partition(".")[0]
        submission = self._program.submission
        lacking = submission.libraries.lacks(name)
        if lacking and self._expects_failure(name, sys._getframe(1).f_lineno):
            _refuse(lacking)
        if top in submission.wanted.forbidden:
            return Tripwire(top, partial(self._trip, top))
        if lacking:
            return Tripwire(top, partial(_refuse, lacking))
        imported = builtins.__import__(name, None, None, fromlist)
        return self._own_importlib() if imported is importlib else imported

    def _expects_failure(self, name: str, line: int) -> bool:
        """Whether to fail as Python would; a plain `import` of what is absent fails on use."""
        entries = [e for e in self._module.imports if e.module == name and e.line == line]
        if entries:
            return any(entry.optional for entry in entries)
        return name.partition(".")[0] not in self._program.submission.wanted.forbidden

    def _trip(self, library: str) -> NoReturn:
        self._report_forbidden(library)
        raise ForbiddenLibrary(f"{library} may not be used in this assignment")

    def import_module(self, name: str, package: str | None = None) -> Any:
        dotted = name.lstrip(".")
        return self(dotted, fromlist=("__name__",), level=len(name) - len(dotted))

    def _own_importlib(self) -> ModuleType:
        copy = ModuleType("importlib")
        vars(copy).update(
            vars(importlib),
            import_module=self.import_module,
            __import__=self,
            reload=lambda module: module,
        )
        return copy


def _refuse(library: str) -> NoReturn:
    raise ModuleNotFoundError(f"No module named {library!r}", name=library)
