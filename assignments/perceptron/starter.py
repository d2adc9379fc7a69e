"""The perceptron. The handout says what each function must return."""

import numpy as np


def add_bias(X: np.ndarray) -> np.ndarray:
    """Return an (n, d + 1) array: a column of ones, then X."""
    raise NotImplementedError


def to_signed(y: np.ndarray) -> np.ndarray:
    """Return labels given in {0, 1} or {-1, +1} as {-1, +1}."""
    raise NotImplementedError


def predict(w: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Return the sign of each row's score."""
    raise NotImplementedError


def zero_one_loss(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Return the fraction of the points that w misclassifies."""
    raise NotImplementedError


def perceptron_update(w: np.ndarray, x: np.ndarray, y: int, lr: float) -> np.ndarray:
    """Return the weights after seeing one point x with label y."""
    raise NotImplementedError


def perceptron(X: np.ndarray, y: np.ndarray, max_updates: int) -> np.ndarray:
    """Return the path from w = 0: the start, then one row for each update."""
    raise NotImplementedError


def decayed_perceptron(X: np.ndarray, y: np.ndarray, lr: float, max_updates: int) -> np.ndarray:
    """Return the path when update t = 1, 2, ... has step size lr / t."""
    raise NotImplementedError


def pocket(X: np.ndarray, y: np.ndarray, max_updates: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (w_best, path): a perceptron path, and a row of it with the least 0-1 loss."""
    raise NotImplementedError


def mistake_bound(X: np.ndarray, y: np.ndarray, w_star: np.ndarray) -> float:
    """Return the bound on the number of updates, given that w_star separates the data."""
    raise NotImplementedError
