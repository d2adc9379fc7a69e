"""Judging `numerical_gradient` and `step_size_limit`, and saying what is wrong with them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from callbacks import Watched

from assignments.shared.diagnoses import Clues, assert_explained
from grader.checks import as_number


def assert_differences(
    part: Callable[..., Any], f: Callable[..., float], w: np.ndarray, h: float, expected: Any
) -> None:
    watched = Watched(f, len(w))
    assert_explained(
        part(watched.plain, w.copy(), h),
        expected,
        "`f` is called at the right points, but its values are combined wrongly.",
        lambda got: _probe_clues(np.reshape(watched.points, (-1, len(w))) - w, h),
        atol=0,
    )


def _probe_clues(nudges: np.ndarray, h: float) -> Clues:
    """What is wrong with where `f` was called, given as offsets from `w`."""
    moved = np.abs(nudges) > 1e-12
    up, down = (moved & (nudges > 0)).any(axis=0), (moved & (nudges < 0)).any(axis=0)
    yield not moved.any(), "`f` is never called away from `w`: the nudge is lost before the call."
    yield (
        np.any(moved.sum(axis=1) > 1),
        "`f` is called with several entries of `w` moved at once: nudge one at a time, and undo "
        "each nudge before the next.",
    )
    yield not (up | down).all(), "Some entry of `w` is never nudged."
    yield not (up & down).all(), "`f` is called on only one side of `w`: that is not central."
    yield (
        not np.allclose(np.abs(nudges[moved]), h, rtol=1e-6, atol=0),
        "`w` is nudged by an amount other than the given `h`.",
    )


def assert_limit(value: Any, expected: float) -> None:
    side = "large" if as_number(value) > expected else "small"
    otherwise = (
        f"The limit is too {side}: check which matrix you take, which of its eigenvalues, and "
        "how `n` enters."
    )
    assert_explained(value, expected, otherwise, atol=0)
