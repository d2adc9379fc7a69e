"""Grading one submission, outside any run: a student's self-check, or a replay."""

import tempfile
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from grader.assignment import Assignment
from grader.errors import InputError
from grader.grading.pool import SteadyLane
from grader.intake import pack_submission
from grader.judge.jobs import Grade, Setup
from grader.results import Result


def grade_one(
    assignment: Assignment,
    work: Path,
    *,
    seed: int | None = None,
    parts: list[str] | None = None,
    ignore: Collection[Path] = (),
    setup: Setup | None = None,
) -> Result:
    """Without a `seed`, only the public checks run."""
    for part in parts or ():
        if part not in (known := assignment.settings.checked_parts):
            raise InputError(f"`{part}` is not a part; choose from {', '.join(known)}")
    lane = SteadyLane(setup or Setup(folder=str(assignment.folder)))
    with closing(lane), tempfile.TemporaryDirectory(prefix="grader-") as store:
        lane.start()
        packed = pack_submission(work, Path(store), ignore, with_neighbours=True)
        student = work.resolve().stem
        if packed.problem:
            points = sum(c.points for c in lane.ready().checks if seed is not None or not c.hidden)
            return Result(
                student=student,
                status="needs_attention",
                score=None,
                max_score=round(points, 6),
                notes=[packed.problem],
            )
        job = Grade(
            student=student,
            archive=str(Path(store, f"{packed.digest}.zip")),
            seed=seed or 0,
            public_only=seed is None,
            parts=parts,
        )
        return lane.do(job, Result)
