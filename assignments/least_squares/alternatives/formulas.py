"""Other right ways to write the losses and their gradients."""

import math
from typing import Any

import numpy as np

Array = np.ndarray


def mse__loops(w: Array, X: Array, y: Array) -> Any:
    rows = zip(X.tolist(), y.tolist(), strict=True)
    return math.fsum(
        (sum(a * b for a, b in zip(x, w, strict=True)) - t) ** 2 for x, t in rows
    ) / len(y)


def mse__expanded(w: Array, X: Array, y: Array) -> Any:
    return (w @ X.T @ X @ w - 2 * w @ X.T @ y + y @ y) / len(y)


def mse__one_by_one_array(w: Array, X: Array, y: Array) -> Any:
    r = X @ w.reshape(-1, 1) - y.reshape(-1, 1)
    return r.T @ r / len(r)


def mse__bias_and_variance(w: Array, X: Array, y: Array) -> Any:
    r = y - X @ w
    return r.var() + r.mean() ** 2


def mse_gradient__gram_matrix(w: Array, X: Array, y: Array) -> Any:
    return 2 / len(y) * (X.T @ X @ w - X.T @ y)


def mse_gradient__column(w: Array, X: Array, y: Array) -> Any:
    return 2 * X.T @ (X @ w[:, None] - y[:, None]) / len(y)


def mse_gradient__list_of_partials(w: Array, X: Array, y: Array) -> Any:
    return [-2 * np.mean((y - X @ w) * column) for column in X.T]


def mse_gradient__complex_step(w: Array, X: Array, y: Array) -> Any:
    return [np.mean((X @ (w + 1e-30j * e) - y) ** 2).imag / 1e-30 for e in np.eye(len(w))]


def huber_loss__branches(w: Array, X: Array, y: Array, mu: float) -> Any:
    total = 0.0
    for r in y - X @ w:
        total += r * r / (2 * mu) + mu / 2 if -mu <= r <= mu else abs(r)
    return total / len(y)


def huber_loss__variational(w: Array, X: Array, y: Array, mu: float) -> Any:
    r = X @ w - y
    scale = np.maximum(np.abs(r), mu)
    return np.mean(r**2 / scale + scale) / 2


def huber_loss__absolute_plus_gap(w: Array, X: Array, y: Array, mu: float) -> Any:
    size = np.abs(X @ w - y)
    return np.array([size.mean() + np.mean(np.maximum(mu - size, 0) ** 2) / (2 * mu)])


def huber_gradient__masks(w: Array, X: Array, y: Array, mu: float) -> Any:
    r = X @ w - y
    inside = np.abs(r) <= mu
    return (r[inside] @ X[inside] / mu + X[r > mu].sum(axis=0) - X[r < -mu].sum(axis=0)) / len(y)


def huber_gradient__row(w: Array, X: Array, y: Array, mu: float) -> Any:
    r = y - X @ w
    return -np.mean(X * (r / np.maximum(np.abs(r), mu))[:, None], axis=0, keepdims=True)


def huber_gradient__guarded_sign(w: Array, X: Array, y: Array, mu: float) -> Any:
    r = X @ w - y
    return np.where(np.abs(r) < mu, r / mu, r / (np.abs(r) + 1e-12)) @ X / len(y)
