"""How nbgrader is run: one `autograde` on each core, over that core's share of the class."""

import csv
import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from benchmarks.measure import measure
from benchmarks.peers.batch import Batch, Plan, shares
from benchmarks.peers.homework.checks import CHECKS

SET_UP = """\
from types import SimpleNamespace
from checks import CHECKS
student = SimpleNamespace(**globals())"""


def nbgrader(batch: Batch) -> Plan:
    # A course each, so that the processes never wait for one SQLite file.
    released = _released_course(batch)
    courses = [_with_submissions(released, share) for share in shares(batch.submissions)]

    def scores() -> dict[str, float | None]:
        measure([batch.command("nbgrader", "export", folder=course) for course in courses])
        tables = [(course / "grades.csv").read_text().splitlines() for course in courses]
        rows = (row for table in tables for row in csv.DictReader(table))
        return {row["student_id"]: float(row["score"]) for row in rows}

    commands = [batch.command("nbgrader", "autograde", "hw", folder=course) for course in courses]
    return Plan(commands, scores)


def _released_course(batch: Batch) -> Path:
    course = batch.scratch / "course"
    cells = [
        _cell("answer", "", solution=True),
        _cell("set_up", SET_UP),
        *(_cell(name, f"CHECKS[{name!r}](student)", points=1) for name in CHECKS),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    _save(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), course / "source")
    measure([batch.command("nbgrader", "generate_assignment", "hw", folder=course)])
    return course


def _with_submissions(released: Path, submissions: list[Path]) -> Path:
    course = shutil.copytree(released, released.with_name(f"course_{submissions[0].stem}"))
    notebook = nbformat.read(course / "release" / "hw" / "homework.ipynb", as_version=4)
    for submission in submissions:
        notebook.cells[0].source = submission.read_text(encoding="utf-8")
        _save(notebook, course / "submitted" / submission.stem)
    return course


def _cell(name: str, source: str, solution: bool = False, points: int = 0) -> NotebookNode:
    marks = {"grade_id": name, "schema_version": 3, "solution": solution, "locked": not solution}
    marks |= {"grade": True, "points": points} if points else {"grade": False}
    return v4.new_code_cell(source, metadata={"nbgrader": marks})


def _save(notebook: NotebookNode, folder: Path) -> None:
    (folder / "hw").mkdir(parents=True)
    nbformat.write(notebook, folder / "hw" / "homework.ipynb")
