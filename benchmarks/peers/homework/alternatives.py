"""Right solutions that the benchmark's class is composed from, besides the reference."""

import numpy as np
from numpy import ndarray

from reference.perceptron import perceptron


def predict__by_threshold(w: ndarray, X: ndarray) -> ndarray:
    return np.where(X @ w > 0, 1, -1)


def predict__row_by_row(w: ndarray, X: ndarray) -> list[int]:
    return [1 if np.dot(w, x) >= 0 else -1 for x in X]


def zero_one_loss__by_margins(w: ndarray, X: ndarray, y: ndarray) -> float:
    return float(np.mean(y * (X @ w) <= 0))


def zero_one_loss__by_counting(w: ndarray, X: ndarray, y: ndarray) -> float:
    return sum(1 for x, label in zip(X, y, strict=True) if label * x.dot(w) <= 0) / len(y)


def perceptron__worst_point(X: ndarray, y: ndarray, max_updates: int) -> ndarray:
    path = [np.zeros(X.shape[1])]
    while len(path) <= max_updates and (margins := y * (X @ path[-1])).min() <= 0:
        path.append(path[-1] + y[margins.argmin()] * X[margins.argmin()])
    return np.array(path)


def perceptron__last_point(X: ndarray, y: ndarray, max_updates: int) -> list[ndarray]:
    rows = [np.zeros_like(X[0])]
    for _ in range(max_updates):
        wrong = np.flatnonzero(np.sign(X @ rows[-1]) != y)
        if wrong.size == 0:
            break
        rows.append(rows[-1] + y[wrong[-1]] * X[wrong[-1]])
    return rows


def pocket__all_at_once(X: ndarray, y: ndarray, max_updates: int) -> tuple[ndarray, ndarray]:
    path = perceptron(X, y, max_updates)
    return path[(np.sign(path @ X.T) != y).sum(axis=1).argmin()], path


def pocket__latest_best(X: ndarray, y: ndarray, max_updates: int) -> tuple[ndarray, ndarray]:
    path = perceptron__worst_point(X, y, max_updates)
    return min(path[::-1], key=lambda w: zero_one_loss__by_margins(w, X, y)), path


def mistake_bound__unit_normal(X: ndarray, y: ndarray, w_star: ndarray) -> float:
    margin = min(y * (X @ w_star)) / np.linalg.norm(w_star)
    return float((max(np.linalg.norm(x) for x in X) / margin) ** 2)
