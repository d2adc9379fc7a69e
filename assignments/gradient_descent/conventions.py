"""Helpers that return their path as a list, as a student's later parts may expect."""

from typing import Any

import numpy as np

from reference import gradient_descent as reference


def gradient_descent__list(*arguments: Any) -> list[np.ndarray]:
    return list(reference.gradient_descent(*arguments))


def sgd__list(*arguments: Any) -> list[np.ndarray]:
    return list(reference.sgd(*arguments))
