"""Least squares and robust regression. The handout says what each function must return."""

import numpy as np


def mse(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Return the mean squared error of the weights w."""
    raise NotImplementedError


def mse_gradient(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the gradient of mse with respect to w."""
    raise NotImplementedError


def least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return any weights that minimise mse: (d,) for y of shape (n,), and (d, k) for (n, k)."""
    raise NotImplementedError


def ridge(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """Return the weights that minimise the summed squared error plus lam * sum(w**2)."""
    raise NotImplementedError


def huber_loss(w: np.ndarray, X: np.ndarray, y: np.ndarray, mu: float) -> float:
    """Return the mean Huber loss, as the handout defines it."""
    raise NotImplementedError


def huber_gradient(w: np.ndarray, X: np.ndarray, y: np.ndarray, mu: float) -> np.ndarray:
    """Return the gradient of huber_loss with respect to w."""
    raise NotImplementedError


def robust_regression(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return weights whose mean absolute error is within 2% of the least possible."""
    raise NotImplementedError
