"""Twenty checks that need only NumPy, so that every tool runs the very same code."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

SHAPES = {"small": (30, 3), "medium": (80, 5), "wide": (60, 12), "large": (200, 4)}
MAX_UPDATES = 150


def _data(n: int, d: int, flipped: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points, labels, and weights that get all but the first `flipped` labels right."""
    rng = np.random.default_rng([n, d])
    X, w = np.column_stack([np.ones(n), rng.normal(size=(n, d - 1))]), rng.normal(size=d)
    w[0] = 0.2
    y = np.sign(X @ w)
    y[:flipped] *= -1
    return X, y, w


def _assert_legal(path: np.ndarray, X: np.ndarray, y: np.ndarray) -> None:
    points = y[:, None] * X
    assert path.shape[1:] == X.shape[1:] and not path[0].any(), "the path must start at zero"
    for before, step in zip(path[:-1], np.diff(path, axis=0), strict=True):
        nearest = points[np.abs(points - step).sum(axis=1).argmin()]
        assert np.abs(nearest - step).max() < 1e-6, "an update adds no point"
        assert nearest @ before <= 1e-9, "an update adds a point that was right"
    separated = (points @ path[-1]).min() > 0
    assert len(path) == MAX_UPDATES + 1 or (separated and len(path) <= MAX_UPDATES), "wrong length"


def predict(student: Any, n: int, d: int) -> None:
    X, y, w = _data(n, d)
    assert np.array_equal(student.predict(w, X), y), "wrong signs"


def zero_one_loss(student: Any, n: int, d: int) -> None:
    X, y, w = _data(n, d, flipped=7)
    assert abs(student.zero_one_loss(w, X, y) - 7 / n) < 1e-9, "wrong fraction"


def perceptron(student: Any, n: int, d: int) -> None:
    X, y, _ = _data(n, d)
    _assert_legal(np.asarray(student.perceptron(X, y, MAX_UPDATES)), X, y)


def pocket(student: Any, n: int, d: int) -> None:
    X, y, _ = _data(n, d, flipped=n // 4)
    best, path = map(np.asarray, student.pocket(X, y, MAX_UPDATES))
    _assert_legal(path, X, y)
    errors = (y * (np.vstack([best, path]) @ X.T) <= 0).sum(axis=1)
    assert errors[0] == errors[1:].min(), "the pocket does not hold the best row"


def mistake_bound(student: Any, n: int, d: int) -> None:
    X, y, w = _data(n, d)
    bound = (X**2).sum(axis=1).max() * (w @ w) / (y * (X @ w)).min() ** 2
    assert abs(student.mistake_bound(X, y, w) / bound - 1) < 1e-6, "wrong bound"


CHECKS: dict[str, Callable[[Any], None]] = {
    f"{check.__name__}__{label}": partial(check, n=n, d=d)
    for check in (predict, zero_one_loss, perceptron, pocket, mistake_bound)
    for label, (n, d) in SHAPES.items()
}
