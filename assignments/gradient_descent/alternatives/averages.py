"""Other right ways to write momentum and Adam, with `eps` in each allowed place."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray


def momentum__velocity(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    w, velocity, path = w0.copy(), np.zeros(len(w0)), [w0]
    for _ in range(steps):
        velocity *= beta
        velocity -= lr * (1 - beta) * grad(w)
        w += velocity
        path.append(w.copy())
    return path


def momentum__two_step_recurrence(
    grad: Callable, w0: Array, lr: float, beta: float, steps: int
) -> Any:
    path = [w0, w0]
    for _ in range(steps):
        before, w = path[-2:]
        path.append(w + beta * (w - before) - lr * (1 - beta) * grad(w))
    return path[1:]


def momentum__weighted_history(
    grad: Callable, w0: Array, lr: float, beta: float, steps: int
) -> Any:
    path, gradients = [w0], []
    for t in range(steps):
        gradients.append(grad(path[-1]))
        path.append(path[-1] - lr * (1 - beta) * beta ** np.arange(t, -1, -1) @ np.array(gradients))
    return np.stack(path)


def adam__eps_inside_root(
    grad: Callable, w0: Array, lr: float, b1: float, b2: float, eps: float, steps: int
) -> Any:
    path, m, v = [w0], 0.0, 0.0
    for t in range(steps):
        m += (1 - b1) * (grad(path[t]) - m)
        v += (1 - b2) * (grad(path[t]) ** 2 - v)
        path.append(path[t] - lr * m / (1 - b1 ** (t + 1)) / np.sqrt(v / (1 - b2 ** (t + 1)) + eps))
    return path


def _corrected_step_size(arguments: tuple, divisor: Callable[[Array, float], Array]) -> Array:
    grad, w, lr, b1, b2, eps, steps = arguments
    rows, moments, betas = [w], np.zeros((2, len(w))), np.array([[b1], [b2]])
    for t in range(1, steps + 1):
        moments = betas * moments + (1 - betas) * grad(w) ** np.array([[1], [2]])
        w = w - lr * math.sqrt(1 - b2**t) / (1 - b1**t) * moments[0] / divisor(moments[1], eps)
        rows.append(w)
    return np.array(rows)


def adam__eps_before_correction(*arguments: Any) -> Any:
    return _corrected_step_size(arguments, lambda v, eps: np.sqrt(v) + eps)


def adam__eps_inside_root_before_correction(*arguments: Any) -> Any:
    return _corrected_step_size(arguments, lambda v, eps: np.sqrt(v + eps))


def adam__weighted_means_as_columns(
    grad: Callable, w0: Array, lr: float, b1: float, b2: float, eps: float, steps: int
) -> Any:
    path, gradients = [w0], []
    for t in range(steps):
        gradients.append(grad(path[-1]))
        ages = np.arange(t, -1, -1)
        m_hat = np.average(gradients, axis=0, weights=b1**ages)
        v_hat = np.average(np.square(gradients), axis=0, weights=b2**ages)
        path.append(path[-1] - lr * m_hat / (v_hat**0.5 + eps))
    return np.array(path)[:, :, None]
