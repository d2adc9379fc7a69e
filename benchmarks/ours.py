"""This grader, run as a TA runs it: with the sandbox and the reports on."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Command
from grader.results import Result
from grader.store import RunFolder


def grade_command(assignment: Path, folder: Path, run: Path, pictures: bool = False) -> Command:
    arguments = [sys.executable, "-m", "grader", "grade", assignment, folder, "--out", run]
    # Exit status 3 withholds a grade, which the comparison of scores then names.
    options = [] if pictures else ["--no-pictures"]
    return Command([*map(str, arguments), *options], exit_codes=(0, 3))


def results(path: Path) -> Iterator[Result]:
    run = RunFolder.open(path)
    return filter(None, (run.result(handin.student) for handin in run.manifest().handins))
