"""Helpers that return a column whatever they are given, as a student's later parts may expect."""

from typing import Any

import numpy as np

from reference import least_squares as reference


def mse_gradient__column(*arguments: Any) -> np.ndarray:
    return reference.mse_gradient(*arguments).reshape(-1, 1)


def least_squares__columns(X: Any, y: Any) -> np.ndarray:
    return reference.least_squares(X, np.reshape(y, (len(X), -1)))


def huber_gradient__column(*arguments: Any) -> np.ndarray:
    return reference.huber_gradient(*arguments).reshape(-1, 1)
