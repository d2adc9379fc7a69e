"""Results and run folders of a small assignment, made without grading anything."""

import io
import zipfile

import msgspec
from rich.console import Console

from grader.assignment import Settings
from grader.handins import Handin, Manifest
from grader.results import CheckResult, Location, PartResult, Provenance, Result
from grader.store import RunFolder, RunInfo

SECRET = "SECRET"  # is in everything that students must not see
MARKUP = '<script>window.ran=1</script><img src=x onerror="window.ran=1">[red]&amp;\x1b[2J\u202e'
HALF = "Exactly half the gradient: the factor 2 is missing."
SOURCE = "import numpy as np\n\ndef gradient(w):\n    return w[9] < 1\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 30"><circle r="9"/></svg>'
LATE = {"deadline": "2026-09-14 23:59", "timezone": "UTC", "penalty_per_day": "10%"}
PARTS = {
    "loss": {"points": 20},
    "gradient": {"points": 30},
    "descend": {"points": 50, "uses": ["gradient"]},
}


def settings(parts=PARTS, **fields):
    return msgspec.convert({"name": "lab", "title": "Lab 1", "parts": parts, **fields}, Settings)


def check(part, hidden, status, diagnosis, text):
    worth = PARTS[part]["points"] * (0.8 if hidden else 0.2)
    mark = SECRET if hidden else "public"
    made = CheckResult(
        id=f"test_{'hidden' if hidden else 'public'}.py::test_{part}[{mark}]",
        part=part,
        title=f"Works on {'random' if hidden else 'small'} data.",
        hidden=hidden,
        status=status,
        score=worth if status == "passed" else 0,
        max_score=worth,
        diagnosis=None,
        message="",
    )
    if status != "passed":
        made.diagnosis = diagnosis
        made.message = f"expected 4.0, got 2.0 ({mark} message){text}"
        made.call = f"{part}({mark} call){text}"
        made.output = f"{mark} output{text}"
        made.location = Location("lab.py", 4, text=f"{mark} line{text}")
    return made


def result(student="s1", *, diagnosis=None, text="", public_only=False, parts=PARTS, **statuses):
    """A graded result. `gradient="failed"` gives both checks of that part that status."""
    checks = [
        check(part, hidden, statuses.get(part, "passed"), diagnosis, text)
        for part in parts
        for hidden in ([False] if public_only else [False, True])
    ]
    return Result(
        student=student,
        status="graded",
        score=sum(one.score for one in checks),
        max_score=sum(one.max_score for one in checks),
        checks=checks,
        parts=[
            PartResult(
                name=part,
                score=sum(one.score for one in checks if one.part == part),
                max_score=sum(one.max_score for one in checks if one.part == part),
                diagnosis=diagnosis if part in statuses else None,
                fingerprint=f"{SECRET}{text}" if part in statuses else "",
            )
            for part in parts
        ],
        file="lab.py",
        receipt="5eed1234",
        graded_at="2026-09-15T08:00:00+00:00",
        provenance=Provenance(submission="code", assignment="v1", seed=SECRET),
    )


def withheld(student="s1", status="needs_attention", why="lab.py is a PDF."):
    return Result(student=student, status=status, score=None, max_score=100, notes=[why])


def make_run(folder, results, *, assignment=None, handins=None, unused=(), files=None):
    run = RunFolder(folder / "run")
    run.path.mkdir()
    run.save_info(
        RunInfo(
            seed=1,
            assignment="lab",
            assignment_hash="v1",
            settings=assignment or settings(),
            versions={},
            confinement=["landlock"],
        )
    )
    handins = handins or [Handin(student=one.student) for one in results]
    run.save_manifest(Manifest(handins=handins, unused=list(unused)))
    for one in results:
        run.result_file(one.student).write_bytes(msgspec.json.encode(one))
    write_zip(run.submission_file("code"), files or {"lab.py": SOURCE})
    return run


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return path


def printed(print_function, *arguments, width=200):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    print_function(*arguments, console)
    return console.file.getvalue()
