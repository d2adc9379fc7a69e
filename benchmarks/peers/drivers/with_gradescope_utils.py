"""Grades homework.py in the current folder, as a Gradescope autograder's run_tests.py does."""

import importlib
import sys
import unittest
from collections.abc import Callable
from pathlib import Path

from checks import CHECKS
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

sys.path.insert(0, "")
student = importlib.import_module("homework")


def as_test(check: Callable[[object], None]) -> Callable[[object], None]:
    return weight(1)(lambda self: check(student))


tests = {f"test_{name}": as_test(check) for name, check in CHECKS.items()}
suite = unittest.defaultTestLoader.loadTestsFromTestCase(
    type("Checks", (unittest.TestCase,), tests)
)
with Path("results.json").open("w") as results:
    JSONTestRunner(stream=results).run(suite)
