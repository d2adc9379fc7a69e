"""An auto-grader for numerical homework.

Every grading process imports this package, so each name below is loaded only when it is used.
"""

TYPE_CHECKING = False  # without importing `typing`
if TYPE_CHECKING:
    from grader.assignment import Assignment, load_assignment
    from grader.errors import GraderFault, InputError
    from grader.grading.class_run import Options, grade_class
    from grader.grading.self_check import check
    from grader.results import Result

__all__ = [
    "Assignment",
    "GraderFault",
    "InputError",
    "Options",
    "Result",
    "check",
    "grade_class",
    "load_assignment",
]

_HOMES = {
    "Assignment": ".assignment",
    "GraderFault": ".errors",
    "InputError": ".errors",
    "Options": ".grading.class_run",
    "Result": ".results",
    "check": ".grading.self_check",
    "grade_class": ".grading.class_run",
    "load_assignment": ".assignment",
}


def __getattr__(name: str) -> object:
    from importlib import import_module, util

    if name not in _HOMES or not util.find_spec(_HOMES[name], __name__):  # in a students' copy
        raise AttributeError(f"module 'grader' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
