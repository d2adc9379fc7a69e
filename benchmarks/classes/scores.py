"""Holds a run's results against what its class was written to earn."""

from collections.abc import Iterable
from math import isclose

from grader.results import Result

ROUNDING = 1e-4


def unexpected_scores(
    results: Iterable[Result], losses: dict[str, set[str]], forfeits: dict[str, set[str]]
) -> list[str]:
    """A part must lose something if in `losses`, everything if in `forfeits`, and else nothing."""
    problems, waiting = [], dict(losses)
    for result in results:
        student = result.student
        if problem := _problem(result, waiting.pop(student), forfeits.get(student, set())):
            problems.append(f"{student} {problem}")
    return problems + [f"{student} has no result" for student in waiting]


def _problem(result: Result, losses: set[str], forfeits: set[str]) -> str | None:
    if result.score is None:
        return f"has status {result.status}: {' '.join(result.notes)}"
    lost = {part.name for part in result.parts if part.score < part.max_score - ROUNDING}
    if lost != losses | forfeits:
        return f"loses points in {sorted(lost)}, not in {sorted(losses | forfeits)}"
    if any(part.score for part in result.parts if part.name in forfeits):
        return f"earns points in {sorted(forfeits)}, which never answers"
    if not isclose(result.score, sum(part.score for part in result.parts), abs_tol=ROUNDING):
        return f"has a score of {result.score}, which is not the sum of its parts"
    return None
