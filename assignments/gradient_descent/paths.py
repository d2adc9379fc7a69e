"""Comparing a path with the right one, and saying where and how it first goes astray."""

from typing import Any, NamedTuple

import numpy as np
from callbacks import Watched

from grader.checks import Mismatch, as_path, fail, is_close, require


class Hints(NamedTuple):
    """What to say of the first wrong step: is it step 1, and is only its length wrong?"""

    first_length: str
    first_direction: str
    later_length: str
    later_direction: str


_LATER = "The first step is right, but a later one "
DESCENT = Hints(
    "The first step points the right way but has the wrong length: check what multiplies the "
    "gradient.",
    "The first step does not point along the negative gradient: each entry of the gradient "
    "should be used as it is.",
    _LATER + "has the wrong length: the step size should stay as it was given.",
    _LATER + "points the wrong way: each step should follow the current gradient alone.",
)
NEWTON = Hints(
    "The first step points the right way but has the wrong length: it should be a full step.",
    "The first step does not solve the linear system of the Hessian, whole and unaltered, and "
    "the gradient.",
    _LATER + "has the wrong length: every step should be a full one.",
    _LATER + "is not: the gradient and the Hessian should both be those of the current iterate.",
)
MOMENTUM = Hints(
    "The first step points the right way but has the wrong length: check the weight of the new "
    "gradient, the start of `m` and what multiplies `m` in the step.",
    "The first step does not point along the negative gradient: check the start of `m` and how "
    "the gradient enters it.",
    _LATER + "has the wrong length: check what carries over from step to step.",
    _LATER + "is not: check how `m` carries over from step to step, and what the step follows.",
)
ADAM = Hints(
    "The first step points the right way but has the wrong length: check how `m` and `v` are "
    "formed and corrected, where `t` starts, `eps` and `lr`.",
    "The first step is already wrong: check how `m` and `v` are formed and corrected, and that "
    "each entry is divided by its own root, with the given `eps`.",
    _LATER + "has the wrong length: check that `t` counts up in both corrections and that `lr` "
    "stays as it was given.",
    _LATER + "is not: check how `m` and `v` carry over, uncorrected, and how both corrections "
    "follow `t`.",
)


def read_path(value: Any, width: int, steps: int) -> np.ndarray:
    path = as_path(value, width)
    require(
        len(path) >= steps,
        f"the path should have {steps + 1} rows, but has {len(path)}",
        "The path has too few rows: never stop early, and keep every iterate.",
    )
    return as_path(path, width, steps)


def first_wrong_row(path: np.ndarray, expected: np.ndarray) -> int | None:
    # A row is measured by the rows so far, so that a run which blows up later hides nothing.
    tolerance = 1e-6 * np.maximum.accumulate(np.abs(expected).max(axis=1))
    right = (np.abs(path - expected).max(axis=1) <= tolerance) & np.isfinite(tolerance)
    return None if right.all() else int(right.argmin())


def assert_path(
    value: Any, legal: Any, hints: Hints, grad: Watched, what: str = "the path"
) -> None:
    """`legal` is the right path, or several of them: any one will do."""
    candidates = np.array(legal, dtype=float, ndmin=3)
    path = read_path(value, candidates.shape[2], candidates.shape[1] - 1)
    rows = [first_wrong_row(path, candidate) for candidate in candidates]
    if None in rows:
        return
    row = max(row or 0 for row in rows)
    expected = candidates[rows.index(row)]
    message = f"row {row} of {what}: expected {expected[row]}, got {path[row]}"
    if sentence := _name_bookkeeping(path, expected, row, grad):
        fail(message, sentence)
    step, right_step = path[row] - path[row - 1], expected[row] - expected[row - 1]
    # Generic: a hint gives way to another check's more exact finding.
    raise Mismatch(message, _name_step(step, right_step, row, hints), generic=True)


def _name_bookkeeping(
    path: np.ndarray, expected: np.ndarray, row: int, grad: Watched
) -> str | None:
    moving = len(path) > 2 and not is_close(expected[1], expected[-1])
    if moving and np.all(path[1:] == path[-1]) and not is_close(path[1], expected[0]):
        return (
            "Every row after the start is the same: the rows may share one array in memory, or "
            "the new iterate is never carried on."
        )
    if row == 0 and path.any() and np.array_equal(path, np.trunc(path)) and len(path) > 2:
        return "The path holds only whole numbers: an array may have an integer type."
    if moving and is_close(path[:-1], expected[1:]):
        return "Every row holds the next row's iterate: the start is missing or overwritten."
    if moving and is_close(path[1:], expected[:-1]):
        return "The start is stored twice and the last iterate never: every row comes a step late."
    if row == 0:
        return "The first row of the path is not the given `w0`."
    if not grad.saw(path[row - 1]):
        return "A step does not use the gradient at the current iterate: `grad` never got that `w`."
    return None


def _name_step(step: np.ndarray, right_step: np.ndarray, row: int, hints: Hints) -> str:
    size, right_size = np.linalg.norm(step), np.linalg.norm(right_step)
    if size == 0:
        return "A step is not taken: the iterate stands still where it should move."
    if size == np.inf:
        return "An iterate is infinite: look for a division by zero."
    if right_size == 0:
        return "The iterate moves where it should stand still."
    if is_close(step / size, -right_step / right_size, rtol=1e-4):
        return "A step goes the opposite way, uphill: check the sign of the update."
    if is_close(step / size, right_step / right_size, rtol=3e-7):
        return hints.first_length if row == 1 else hints.later_length
    return hints.first_direction if row == 1 else hints.later_direction
