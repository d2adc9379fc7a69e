"""Functions to pass to a solution, which note how they are called."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checks import Mismatch, as_vector, fail, require


class Watched:
    """Pass `plain` or `batched` in place of a function of `w`; then read what it was asked."""

    def __init__(self, function: Callable[..., Any], width: int) -> None:
        self.points: list[np.ndarray] = []
        self.batches: list[np.ndarray] = []
        self.answers: list[np.ndarray] = []

        def plain(w: Any) -> Any:
            self.points.append(_read_point(w, width))
            return function(self.points[-1])

        def batched(w: Any, idx: Any = None) -> np.ndarray:
            point, batch = _read_point(w, width), _read_batch(idx)
            self.points.append(point)
            self.batches.append(batch)
            self.answers.append(function(point, batch))
            return self.answers[-1].copy()

        self.plain, self.batched = plain, batched

    def saw(self, point: np.ndarray) -> bool:
        return any(np.allclose(seen, point, rtol=1e-9, atol=0) for seen in self.points)


def _read_point(w: Any, width: int) -> np.ndarray:
    try:
        return as_vector(w, width, "the `w` that you passed to the grader's function")
    except Mismatch as mismatch:
        if isinstance(w, np.ndarray) and w.dtype.kind == "f" and np.isnan(w).any():
            fail(
                f"the grader's function was called with {w}",
                "An iterate turns into NaN: look for a division by zero, as when a count starts "
                "at 0, or for the root of a negative number.",
            )
        fail(
            str(mismatch),
            "The grader's function was called with something other than a vector of numbers as "
            "long as `w`: look for broadcasting, a single entry or swapped arguments.",
        )


def _read_batch(idx: Any) -> np.ndarray:
    require(idx is not None, "`idx` is missing", "`grad` is called without a batch `idx`.")
    batch = np.array(idx).ravel()
    if batch.size and batch.dtype.kind not in "iu":
        message = f"`idx` should hold integers, but is read as {batch.dtype}"
        fail(message, "`idx` is not a list or an array of integers.")
    return batch.astype(int)
