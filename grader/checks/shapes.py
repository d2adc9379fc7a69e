"""Turning an answer into a float array of the right shape. Nothing is broadcast."""

import numbers
from typing import Any, NoReturn

import numpy as np

from grader.checks.failure import Mismatch, remarks

_TWO_DIMENSIONAL = "A vector came back as a column or a row. That is accepted; 1-D is usual."
_NOT_NUMBERS = "The result is not made of real numbers."
_WRONG_SHAPE = "The result has the wrong shape."


def as_number(value: Any, what: str = "the result") -> float:
    """A number, or an array that holds just one."""
    array = _as_array(value, what)
    if array.size != 1:
        diagnosis = "The result is an array where a single number is wanted."
        _reject(f"{what} should be one number, but has shape {array.shape}", diagnosis)
    return float(array.item())


def as_vector(value: Any, length: int, what: str = "the result") -> np.ndarray:
    """A vector of `length` numbers: flat, a column or a row."""
    array = _as_array(value, what)
    if array.shape in ((length, 1), (1, length)):
        remarks.add(_TWO_DIMENSIONAL)
    elif array.shape != (length,):
        diagnosis = _WRONG_SHAPE
        if array.size == 1:
            diagnosis = "The result is a single number where a vector is wanted."
        elif array.ndim == 2 and length in array.shape:
            diagnosis = "The result is a matrix where a vector is wanted: check for broadcasting."
        _reject(f"{what} should have shape ({length},), but has shape {array.shape}", diagnosis)
    return array.reshape(length)


def as_matrix(value: Any, shape: tuple[int, ...], what: str = "the result") -> np.ndarray:
    """An array of exactly this shape."""
    array = _as_array(value, what)
    if array.shape != shape:
        diagnosis = "The result is transposed." if array.shape == shape[::-1] else _WRONG_SHAPE
        _reject(f"{what} should have shape {shape}, but has shape {array.shape}", diagnosis)
    return array


def as_path(value: Any, width: int, steps: int | None = None, what: str = "the path") -> np.ndarray:
    """A sequence of vectors as `(rows, width)`; with `steps`, exactly `steps + 1` rows."""
    if isinstance(value, list | tuple) and len({getattr(row, "shape", 0) for row in value}) > 1:
        value = [as_vector(row, width, f"row {i} of {what}") for i, row in enumerate(value)]
    path = _as_array(value, what)
    if path.shape[1:] in ((width, 1), (1, width)):
        remarks.add(_TWO_DIMENSIONAL)
        path = path.reshape(len(path), width)
    if path.size == 0:
        _reject(f"{what} is empty", "The path is empty: it must hold at least its start.")
    if path.shape[1:] != (width,):
        diagnosis = _WRONG_SHAPE
        if path.shape in ((width,), (width, 1)):
            diagnosis = "The result is a single vector where the whole path is wanted."
        elif path.ndim == 2 and len(path) == width:
            diagnosis = "The path is transposed: each iterate should be a row."
        _reject(f"{what} should have rows of {width} numbers, but has shape {path.shape}", diagnosis)
    if steps is not None and len(path) != steps + 1:
        diagnosis = {
            steps: "The path is one row short: the start or the last step is missing.",
            steps + 2: "The path has one row too many.",
        }.get(len(path), "The path has the wrong number of rows.")
        _reject(f"{what} should have {steps + 1} rows, but has {len(path)}", diagnosis)
    return path


def as_tuple(value: Any, length: int, what: str = "the result") -> tuple[Any, ...]:
    """Several results that were returned together."""
    _reject_none(value, what)
    if not isinstance(value, tuple | list) or len(value) != length:
        diagnosis = f"The function should return {length} things together."
        _reject(f"{what} should be a tuple of {length} things", diagnosis)
    return tuple(value)


def _as_array(value: Any, what: str) -> np.ndarray:
    _reject_none(value, what)
    try:
        array = np.asarray(value)
    except ValueError:
        array = _stack_uneven(value, what)
    if array.dtype.kind == "c" and np.all(np.abs(array.imag) <= 1e-12 * np.abs(array.real)):
        array = array.real  # np.linalg.eig may hand back real eigenvalues in a complex array
    if array.dtype.kind == "O" and all(isinstance(item, numbers.Real) for item in array.flat):
        array = array.astype(float)  # integers past 64 bits
    if array.dtype.kind not in "biuf":
        _reject(f"{what} should be made of real numbers, but is {value!r:.200}", _NOT_NUMBERS)
    array = array.astype(float)
    if np.isnan(array).any():
        where = f" at index {np.argwhere(np.isnan(array))[0].tolist()}" if array.ndim else ""
        _reject(f"{what} is NaN{where}", "The result holds NaN: look for 0/0, log(0) or overflow.")
    return array


def _stack_uneven(items: Any, what: str) -> np.ndarray:
    """Items that differ only in being flat, a column or a row still belong together."""
    arrays = [_as_array(item, what) for item in items]
    if len({np.squeeze(array).shape for array in arrays}) > 1 or any(a.ndim > 2 for a in arrays):
        _reject(f"{what} has items of different shapes", "The result's rows differ in shape.")
    remarks.add(_TWO_DIMENSIONAL)
    flattest = min(arrays, key=np.ndim).shape
    return np.array([array.reshape(flattest) for array in arrays])


def _reject_none(value: Any, what: str) -> None:
    if value is None:
        _reject(f"{what} is None", "The function returns None: a `return` may be missing.")


def _reject(message: str, diagnosis: str) -> NoReturn:
    __tracebackhide__ = True
    raise Mismatch(message, diagnosis, generic=True)
