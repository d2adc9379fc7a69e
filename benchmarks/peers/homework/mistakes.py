"""Wrong answers that every tool can score: none hangs, crashes or changes an argument."""

import numpy as np
from numpy import ndarray

from reference.perceptron import mistake_bound, perceptron, zero_one_loss


def predict__zero_for_negative(w: ndarray, X: ndarray) -> ndarray:
    """The negative class comes back as 0."""
    return (X @ w > 0).astype(int)


def zero_one_loss__accuracy(w: ndarray, X: ndarray, y: ndarray) -> float:
    """This is the fraction that is right."""
    return 1 - zero_one_loss(w, X, y)


def perceptron__extra_update(X: ndarray, y: ndarray, max_updates: int) -> ndarray:
    """The limit on updates is passed by one."""
    return perceptron(X, y, max_updates + 1)


def perceptron__no_start(X: ndarray, y: ndarray, max_updates: int) -> ndarray:
    """The path leaves out its start."""
    return perceptron(X, y, max_updates)[1:]


def pocket__last_row(X: ndarray, y: ndarray, max_updates: int) -> tuple[ndarray, ndarray]:
    """The pocket holds the last row, whatever its loss."""
    path = perceptron(X, y, max_updates)
    return path[-1], path


def mistake_bound__root(X: ndarray, y: ndarray, w_star: ndarray) -> float:
    """Nothing is squared."""
    return float(np.sqrt(mistake_bound(X, y, w_star)))
