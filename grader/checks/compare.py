"""Comparing an answer with the expected value."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.checks.failure import Mismatch
from grader.checks.numeric import as_array
from grader.checks.relations import name_relation
from grader.checks.shapes import as_matrix, as_number, as_vector

__tracebackhide__ = True


def is_close(got: Any, expected: ArrayLike, rtol: float = 1e-6, atol: float = 1e-12) -> bool:
    """Whether the shapes are equal and every entry is within tolerance; see `assert_close`."""
    try:
        got = as_array(got, "the result")
    except Mismatch:
        return False
    expected = np.asarray(expected, dtype=float)
    if got.shape != expected.shape:
        return False
    return bool(_agree(got, expected, _tolerance(expected, rtol, atol)).all())


def assert_close(
    got: Any,
    expected: ArrayLike,
    *,
    rtol: float = 1e-6,
    atol: float = 1e-12,
    what: str = "the result",
    diagnosis: str | None = None,
) -> None:
    """Fail unless `got` has the shape of `expected` and nearly its values.

    An entry may be off by `atol + rtol * size`, where `size` is the largest entry of
    `expected`: rounding error follows the size of the whole answer, not of each entry.
    Without a `diagnosis`, a simple relation such as a flipped sign is named if one holds.
    """
    expected = np.asarray(expected, dtype=float)
    tolerance = _tolerance(expected, rtol, atol)
    # Not a Mismatch: the fault may be the check's, and then no student must pay for it.
    if np.isnan(expected).any() or not np.isfinite(tolerance).all():
        raise ValueError(f"{what}: the expected value is NaN, or the tolerance is not finite")
    if expected.ndim == 0:
        got = np.asarray(as_number(got, what))
    elif expected.ndim == 1:
        got = as_vector(got, len(expected), what)
    else:
        got = as_matrix(got, expected.shape, what)
    agree = _agree(got, expected, tolerance)
    if agree.all():
        return
    message = f"{what}: {_first_difference(got, expected, agree)}"
    if diagnosis:
        raise Mismatch(message, diagnosis)
    raise Mismatch(message, name_relation(got, expected), generic=True)


def _tolerance(expected: np.ndarray, rtol: float, atol: float) -> float:
    return atol + rtol * float(np.abs(expected).max(initial=0.0, where=np.isfinite(expected)))


def _agree(got: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    with np.errstate(invalid="ignore", over="ignore"):
        # A tolerance worked out from a student's infinite answer must not let everything pass.
        return ((np.abs(got - expected) <= tolerance) & np.isfinite(tolerance)) | (got == expected)


def _first_difference(got: np.ndarray, expected: np.ndarray, agree: np.ndarray) -> str:
    index = np.unravel_index(agree.argmin(), agree.shape)
    digits = 17 if f"{expected[index]:.10g}" == f"{got[index]:.10g}" else 10
    text = f"expected {expected[index]:.{digits}g}, got {got[index]:.{digits}g}"
    if expected.size == 1:
        return text
    where = [int(position) for position in index]
    return f"{text} at index {where}\nexpected: {_show(expected)}\n     got: {_show(got)}"


def _show(array: np.ndarray) -> str:
    return np.array2string(array, precision=6, threshold=40, prefix=" " * 10, separator=", ")
