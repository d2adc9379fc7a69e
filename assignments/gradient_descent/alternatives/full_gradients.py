"""Other right ways to write the two tools, gradient descent and Newton's method."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray


def numerical_gradient__nudges_and_restores(f: Callable, w: Array, h: float) -> Any:
    slopes = np.empty(len(w))
    for j, original in enumerate(w.tolist()):
        w[j] = original + h
        above = f(w)
        w[j] = original - h
        slopes[j] = (above - f(w)) / (2 * h)
        w[j] = original
    return slopes


def numerical_gradient__mean_of_one_sided(f: Callable, w: Array, h: float) -> Any:
    here = f(w)
    return [((f(w + e) - here) / h + (here - f(w - e)) / h) / 2 for e in h * np.eye(len(w))]


def numerical_gradient__column_from_all_points(f: Callable, w: Array, h: float) -> Any:
    nudges = h * np.eye(len(w))
    values = np.apply_along_axis(f, 1, np.vstack([w - nudges, w + nudges])).reshape(2, -1)
    return np.diff(values, axis=0).T / (2 * h)


def step_size_limit__spectral_norm(X: Array) -> Any:
    return len(X) / np.linalg.norm(X, 2) ** 2


def step_size_limit__general_eigenvalues_of_hessian(X: Array) -> Any:
    return 2 / np.max(np.linalg.eigvals(2 * X.T @ X / len(X)))


def step_size_limit__outer_gram_matrix(X: Array) -> Any:
    return len(X) / np.linalg.eigvalsh(X @ X.T)[-1:]


def step_size_limit__power_iteration(X: Array) -> Any:
    v = np.random.normal(size=X.shape[1])
    for _ in range(50):
        v = X.T @ (X @ v)
        v /= np.linalg.norm(v)
    return len(X) / np.sum((X @ v) ** 2)


def gradient_descent__preallocated(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    path = np.tile(w0, (steps + 1, 1))
    for t in range(steps):
        g = grad(path[t])
        g *= lr
        path[t + 1] = path[t] - g
    return path


def gradient_descent__plain_lists(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    path = [w0.tolist()]
    while len(path) <= steps:
        path.append([w - lr * g for w, g in zip(path[-1], grad(path[-1]), strict=True)])
    return path


def gradient_descent__accumulated_columns(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    iterates = itertools.accumulate(range(steps), lambda w, _: w - lr * grad(w), initial=w0)
    return tuple(w[:, None] for w in iterates)


def gradient_descent__gradient_kept_ahead(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    path, total, g = [w0], np.zeros(len(w0)), grad(w0)
    for _ in range(steps):
        total += g
        path.append(w0 - lr * total)
        g = grad(path[-1])
    return path


def newton__recursive_inverse(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    if steps == 0:
        return [w0]
    w1 = w0 - np.linalg.inv(hess(w0)) @ grad(w0)
    return [w0, *newton__recursive_inverse(grad, hess, w1, steps - 1)]


def newton__cholesky(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    path = w0[None, :]
    for _ in range(steps):
        L = np.linalg.cholesky(hess(path[-1]))
        path = np.vstack(
            [path, path[-1] - np.linalg.solve(L.T, np.linalg.solve(L, grad(path[-1])))]
        )
    return path


def newton__minimum_of_the_quadratic(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    path = [w0]
    for w in itertools.islice(path, steps):
        path.append(np.linalg.lstsq(hess(w), hess(w) @ w - grad(w), rcond=None)[0])
    return path
