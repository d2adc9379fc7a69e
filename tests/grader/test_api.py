import subprocess
import sys

import pytest

import grader


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import grader; print(set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'grader'}"


@pytest.mark.parametrize("name", grader.__all__)
def test_each_public_name_is_there(name):
    assert getattr(grader, name).__name__ == name


def test_other_names_are_not():
    assert not hasattr(grader, "grade_one")
