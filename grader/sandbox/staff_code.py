"""Offers the reference, a known mistake or a mutant in the way that the loader offers a student."""

from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

from grader.assignment import load_assignment
from grader.assignment.modules import enter_folder, import_file, import_reference
from grader.assignment.variants import StaffCode
from grader.loader import LoadReport


class StaffPlan:
    report = LoadReport()

    def __init__(self, code: StaffCode) -> None:
        self.forbidden_used: set[str] = set()
        self._variant = code.variant
        self._compiled: CodeType | None = None
        self._names: dict[str, object] = {}
        assignment = load_assignment(Path(code.folder))
        enter_folder(assignment.folder)
        if code.source is None:
            self._reference = import_reference(assignment)
        else:
            self._reference = import_file(assignment.reference_file(), code.source)
        if code.variant:
            self._compiled = SourceFileLoader("variant", code.variant.file).get_code("variant")

    def warm(self) -> None:
        self.instantiate()

    def instantiate(self, whole: bool = False, stand_ins: object = None) -> "StaffPlan":
        if self._variant and self._compiled:
            self._names = {"__name__": "variant", "__file__": self._variant.file}
            exec(self._compiled, self._names)
        return self

    def get(self, name: str) -> object:
        if self._variant and name == self._variant.part:
            return self._names[self._variant.name]
        return getattr(self._reference, name)

    def locate(self, error: BaseException) -> None:
        """Only students are shown a line."""
