"""The checks as pytest tests of the homework.py in the current folder."""

import homework
import pytest
from checks import CHECKS


@pytest.mark.parametrize("name", CHECKS)
def test_check(name: str) -> None:
    CHECKS[name](homework)
