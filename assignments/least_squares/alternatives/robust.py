"""Other ways to come within 2% of the least absolute error."""

from typing import Any

import numpy as np

Array = np.ndarray


def robust_regression__subgradient_keeping_the_best(X: Array, y: Array) -> Any:
    w = best = np.zeros(X.shape[1])
    least = np.inf
    for t in range(1, 1501):
        r = X @ w - y
        if (error := np.abs(r).mean()) < least:
            best, least = w, error
        w = w - X.T @ np.sign(r) / len(y) / np.sqrt(t)
    return best


def robust_regression__huber_descent(X: Array, y: Array) -> Any:
    w = np.zeros(X.shape[1])
    for _ in range(3000):
        w -= 0.02 * X.T @ np.clip((X @ w - y) / 0.02, -1, 1) / len(y)
    return w


def robust_regression__shrinking_band(X: Array, y: Array) -> Any:
    w, inverse = np.zeros(X.shape[1]), np.linalg.pinv(X)
    for mu in np.geomspace(10, 1e-3, 400):
        w = w - inverse @ np.clip(X @ w - y, -mu, mu)
    return w[:, None]


def robust_regression__reweighted_rows(X: Array, y: Array) -> Any:
    weights = np.ones(len(y))
    for _ in range(50):
        w = np.linalg.lstsq(X * weights[:, None], y * weights, rcond=None)[0]
        weights = ((X @ w - y) ** 2 + 1e-6) ** -0.25
    return w.tolist()


def robust_regression__alternating_directions(X: Array, y: Array) -> Any:
    inverse, z, u = np.linalg.pinv(X), np.zeros(len(y)), np.zeros(len(y))
    for _ in range(400):
        w = inverse @ (y + z - u)
        shifted = X @ w - y + u
        u = np.clip(shifted, -0.5, 0.5)
        z = shifted - u
    return w


def robust_regression__random_search(X: Array, y: Array) -> Any:
    generator = np.random.default_rng()
    w = np.linalg.pinv(X) @ y
    for radius in np.geomspace(5, 1e-3, 200):
        trials = np.vstack([w, w + radius * generator.normal(size=(30, len(w)))])
        w = trials[np.abs(trials @ X.T - y).mean(axis=1).argmin()]
    return w
