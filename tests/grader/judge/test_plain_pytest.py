"""Authors can run their checks with pytest alone."""

import subprocess
import sys

from tests.grader.courses import LENGTH, NORMS, write_class, write_files


def run_pytest(folder, *options):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "norms", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_checks_run_on_the_reference_by_default(tmp_path):
    write_files(tmp_path / "norms", NORMS)
    assert "2 passed, 1 deselected" in run_pytest(tmp_path, "-k", "not three")


def test_checks_run_on_a_chosen_submission(tmp_path):
    write_files(tmp_path / "norms", NORMS)
    write_class(tmp_path, {"work": LENGTH + "def normalise(v):\n    return -v / length(v)"})
    output = run_pytest(tmp_path, "--submission=work.py")
    assert "1 failed, 2 passed" in output
    assert "test_normalise" in output
