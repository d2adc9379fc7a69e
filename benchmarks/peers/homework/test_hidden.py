"""The shared checks, as this grader takes them."""

import pytest
from checks import CHECKS


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.part(name.partition("__")[0])) for name in CHECKS]
)
def test_check(student: object, name: str) -> None:
    """Meets the statement."""
    CHECKS[name](student)
