"""How a check says what went wrong."""

from typing import NoReturn

# Remarks that cost nothing. The judge collects and clears them after each check.
remarks: set[str] = set()


class Mismatch(AssertionError):
    """A wrong answer.

    `message` may quote data: students see it for public checks only. They see `diagnosis` for
    hidden checks too, so it must be a fixed sentence. A `generic` diagnosis yields to a
    specific one from another check of the same part.
    """

    def __init__(self, message: str, diagnosis: str | None = None, generic: bool = False) -> None:
        super().__init__(message)
        self.diagnosis = diagnosis
        self.generic = generic


def fail(message: str, diagnosis: str | None = None) -> NoReturn:
    """Fail the check. `diagnosis` is one fixed sentence that names the cause."""
    __tracebackhide__ = True
    raise Mismatch(message, diagnosis)


def require(condition: object, message: str, diagnosis: str | None = None) -> None:
    """Fail the check unless `condition` holds."""
    __tracebackhide__ = True
    if not condition:
        fail(message, diagnosis)
