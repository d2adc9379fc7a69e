"""Softmax regression. The handout says what each function must return."""

import numpy as np


def softmax(Z: np.ndarray) -> np.ndarray:
    """Return the (n, k) probabilities of the scores Z, row by row."""
    raise NotImplementedError


def cross_entropy(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """Return the mean cross-entropy loss of the weights W on the points X with labels y."""
    raise NotImplementedError


def cross_entropy_gradient(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the (d, k) gradient of cross_entropy with respect to W."""
    raise NotImplementedError


def fit_softmax(X: np.ndarray, y: np.ndarray, k: int, lr: float, steps: int) -> np.ndarray:
    """Return the (d, k) weights after `steps` steps of gradient descent from zero."""
    raise NotImplementedError


def predict(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Return the most probable class of each row of X."""
    raise NotImplementedError
