"""Gradient descent and its relatives. The handout says what each function must return."""

from collections.abc import Callable

import numpy as np


def numerical_gradient(f: Callable, w: np.ndarray, h: float) -> np.ndarray:
    """Return the central differences of f at w, with step h."""
    raise NotImplementedError


def step_size_limit(X: np.ndarray) -> float:
    """Return the step size above which gradient descent on the mean squared error diverges."""
    raise NotImplementedError


def gradient_descent(grad: Callable, w0: np.ndarray, lr: float, steps: int) -> np.ndarray:
    """Return the path, of shape (steps + 1, d): w0, then one row for each step."""
    raise NotImplementedError


def newton(grad: Callable, hess: Callable, w0: np.ndarray, steps: int) -> np.ndarray:
    """Return the path of Newton's method."""
    raise NotImplementedError


def sgd(
    grad: Callable,
    w0: np.ndarray,
    n: int,
    batch_size: int,
    lr: float,
    steps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the path of stochastic gradient descent. Call grad(w, idx) once for each step."""
    raise NotImplementedError


def averaged_sgd(
    grad: Callable,
    w0: np.ndarray,
    n: int,
    batch_size: int,
    lr: float,
    steps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the mean of the iterates of one such run, without w0."""
    raise NotImplementedError


def momentum(grad: Callable, w0: np.ndarray, lr: float, beta: float, steps: int) -> np.ndarray:
    """Return the path of descent along a moving average of the gradients."""
    raise NotImplementedError


def adam(
    grad: Callable, w0: np.ndarray, lr: float, beta1: float, beta2: float, eps: float, steps: int
) -> np.ndarray:
    """Return the path of Adam, with bias correction."""
    raise NotImplementedError
