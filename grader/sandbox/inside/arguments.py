"""Noticing that a call changed its arguments."""

from typing import Any

import numpy as np


def snapshot(value: Any) -> Any:
    if type(value) is np.ndarray:
        return value.copy()
    if type(value) in (list, tuple):
        return [snapshot(item) for item in value]
    if type(value) is dict:
        return {key: snapshot(item) for key, item in value.items()}
    return value


def is_unchanged(value: Any, before: Any) -> bool:
    if type(before) is np.ndarray:
        if type(value) is not np.ndarray or value.size != before.size:
            return False
        if value.tobytes() == before.tobytes():
            return True
        # Adding a step and taking it off again restores a value only up to rounding.
        return before.dtype.kind == "f" and np.allclose(
            value.ravel(), before.ravel(), rtol=1e-13, atol=1e-14, equal_nan=True
        )
    if type(before) is list:
        is_like = type(value) in (list, tuple) and len(value) == len(before)
        return is_like and all(map(is_unchanged, value, before))
    if type(before) is dict:
        is_like = type(value) is dict and value.keys() == before.keys()
        return is_like and all(is_unchanged(value[key], before[key]) for key in before)
    return value is before or (type(value) is type(before) and value == before)
