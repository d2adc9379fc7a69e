"""Comparing an answer with the expected value."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.checks.failure import Mismatch
from grader.checks.relations import name_relation
from grader.checks.shapes import as_matrix, as_number, as_vector


def is_close(got: ArrayLike, expected: ArrayLike, rtol: float = 1e-6, atol: float = 1e-12) -> bool:
    """Whether the shapes are equal and every entry is within tolerance; see `assert_close`."""
    got, expected = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    return got.shape == expected.shape and bool(_agree(got, expected, rtol, atol).all())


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
    __tracebackhide__ = True
    expected = np.asarray(expected, dtype=float)
    if expected.ndim == 0:
        got = np.asarray(as_number(got, what))
    elif expected.ndim == 1:
        got = as_vector(got, len(expected), what)
    else:
        got = as_matrix(got, expected.shape, what)
    agree = _agree(got, expected, rtol, atol)
    if agree.all():
        return
    first = tuple(np.argwhere(~agree)[0].tolist())
    message = f"{what}: expected {expected[first]:.10g}, got {got[first]:.10g}"
    if expected.size > 1:
        message += f" at index {list(first)}\nexpected: {_show(expected)}\n     got: {_show(got)}"
    if diagnosis:
        raise Mismatch(message, diagnosis)
    raise Mismatch(message, name_relation(got, expected), generic=True)


def _agree(got: np.ndarray, expected: np.ndarray, rtol: float, atol: float) -> np.ndarray:
    size = np.abs(expected).max(initial=0.0, where=np.isfinite(expected))
    with np.errstate(invalid="ignore", over="ignore"):
        return (np.abs(got - expected) <= atol + rtol * size) | (got == expected)


def _show(array: np.ndarray) -> str:
    return np.array2string(array, precision=6, threshold=40, prefix=" " * 10, separator=", ")
