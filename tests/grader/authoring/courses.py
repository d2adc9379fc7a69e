"""Small assignments, and running a release where this project is not installed."""

import os
import subprocess
import sysconfig

SOLUTION = """\
import numpy as np

def length(v):
    return float(np.sqrt(v @ v))

def normalise(v):
    return v / length(v)
"""
PUBLIC = """\
import numpy as np
import pytest

@pytest.mark.part("length")
def test_length(student):
    assert student.length(np.array([3.0, 4.0])) == 5
"""
_THREE_FILES = {
    "assignment.yaml": "name: norms\nreference: solution.py  # SECRET\n"
    "parts:\n  length: {points: 4}\n  normalise: {points: 6, uses: [length]}\n",
    "solution.py": f"{SOLUTION}# SECRET\n",
    "test_hidden.py": """\
import numpy as np
import pytest

@pytest.mark.part("length")
def test_length(student, reference, rng):
    v = rng.normal(size=5)  # SECRET
    np.testing.assert_allclose(student.length(v), reference.length(v))

@pytest.mark.part("normalise")
def test_unit_length(student):
    assert abs(np.linalg.norm(student.normalise(np.array([3.0, 4.0]))) - 1) < 1e-9
""",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def norms(folder, more=None):
    """The smallest assignment, and `more` files."""
    return write(folder, _THREE_FILES | (more or {}))


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def run_uninstalled(command, folder, **variables):
    """For a Python with no libraries: it borrows ours, but not the link to this project."""
    environment = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib"), **variables}
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
