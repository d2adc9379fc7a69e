"""Data for classifiers. Each generator returns `(X, y)`, with a bias column first in `X`.

What a docstring promises holds by construction, on every seed. Labels are -1 and +1, except
in `clusters`.
"""

import numpy as np

Dataset = tuple[np.ndarray, np.ndarray]

CORNERS = np.array([[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]])
CORNER_LABELS = np.array([1, 1, -1, -1])


def with_bias(features: np.ndarray) -> np.ndarray:
    X = np.ones((len(features), features.shape[1] + 1))
    X[:, 1:] = features
    return X


def separable(
    rng: np.random.Generator,
    n: int = 30,
    features: int = 2,
    margin: float = 0.5,
    positives: int | None = None,
) -> Dataset:
    """Two classes, each at least `margin` from a plane. Half are positive unless told."""
    y = _labels(rng, n, n // 2 if positives is None else positives)
    points = rng.uniform(-2, 2, (n, features))
    points[:, 0] = y * (margin + rng.uniform(0, 1.5, n)) + 0.4
    return turned(rng, with_bias(points)), y


def separable_with_bias(rng: np.random.Generator, n: int = 24) -> Dataset:
    """Separable, but by no line through the origin: one ray from it meets both classes."""
    y = _labels(rng, n, n // 2)
    points = np.column_stack([1.5 + y * rng.uniform(0.5, 1.2, n), rng.uniform(-1, 1, n)])
    points[[y.argmin(), y.argmax()], 1] = 0
    return turned(rng, with_bias(points)), y


def integer_grid(rng: np.random.Generator, n: int = 20) -> Dataset:
    """Up to 25 separable points with small whole coordinates, where scores are often exactly 0."""
    grid = np.mgrid[-2:3, -2:3].reshape(2, -1).T
    y = np.where(grid @ [2, rng.choice([-1, 1])] > 0, 1, -1)
    rows = rng.permutation(len(grid))[:n]
    return with_bias(grid[rows]), y[rows]


def label_noise(rng: np.random.Generator, n: int = 30, flips: int = 3) -> Dataset:
    """Not separable: `flips` points lie between two of one class and carry the other's label."""
    X, y = separable(rng, n - flips)
    for label in np.resize([1, -1], flips):
        X, y = _plant_outlier(rng, X, y, label)
    return _shuffled(rng, X, y)


def overlapping(rng: np.random.Generator, n: int = 30, features: int = 2) -> Dataset:
    """Not separable: two Gaussian clouds that run into each other."""
    y = _labels(rng, n - 1, n // 2)
    points = rng.normal(size=(n - 1, features))
    points[:, 0] += 0.8 * y
    return _shuffled(rng, *_plant_outlier(rng, turned(rng, with_bias(points)), y, 1))


def xor(rng: np.random.Generator, n: int = 20) -> Dataset:
    """Not separable: clouds at the corners of a square, with opposite corners in one class."""
    corner = np.arange(n) % 4
    points = CORNERS[corner] + rng.uniform(-0.3, 0.3, (n, 2))
    return _shuffled(rng, with_bias(points), CORNER_LABELS[corner])


def contradictory(rng: np.random.Generator, n: int = 12) -> Dataset:
    """Not separable: an integer grid with one point under both labels."""
    X, y = integer_grid(rng, n - 1)
    return _shuffled(rng, np.vstack([X, X[0]]), np.append(y, -y[0]))


def clusters(
    rng: np.random.Generator, n: int, features: int, classes: int, spread: float
) -> Dataset:
    """Clouds of unequal size, labelled `0 ... classes - 1`, around points of a circle.

    Every class occurs if `n >= classes`. No coordinate is more than `spread` from its centre's,
    and neighbouring centres are 2 apart, so in two dimensions a spread below 0.7 is separable.
    """
    y = rng.permutation(np.arange(n) % (classes + 1) % classes)
    angles = 2 * np.pi * y / classes
    points = rng.uniform(-spread, spread, (n, features))
    points[:, :2] += np.column_stack([np.cos(angles), np.sin(angles)]) / np.sin(np.pi / classes)
    return turned(rng, with_bias(points)), y


def turned(rng: np.random.Generator, X: np.ndarray) -> np.ndarray:
    """`X` with its features rotated or mirrored at random. Whole numbers stay whole.

    Inner products between rows are kept, so a linear learner meets the same problem in new
    numbers: it makes the same decisions and its weights turn with the data.
    """
    features = X[:, 1:]
    count = features.shape[1]
    if np.all(features == features.round()):
        turn = np.eye(count)[rng.permutation(count)]
    else:
        turn = np.linalg.qr(rng.normal(size=(count, count))).Q
    return with_bias(features @ (turn * np.where(rng.random(count) < 0.5, -1, 1)))


def _labels(rng: np.random.Generator, n: int, positives: int) -> np.ndarray:
    return np.where(rng.permutation(n) < positives, 1, -1)


def _plant_outlier(rng: np.random.Generator, X: np.ndarray, y: np.ndarray, label: int) -> Dataset:
    """No plane can put a point on one side and both ends of a segment through it on the other."""
    ends = X[rng.choice(np.flatnonzero(y == -label), size=2, replace=False)]
    between = ends[0] + rng.uniform(0.3, 0.7) * (ends[1] - ends[0])
    return np.vstack([X, between]), np.append(y, label)


def _shuffled(rng: np.random.Generator, X: np.ndarray, y: np.ndarray) -> Dataset:
    order = rng.permutation(len(y))
    return X[order], y[order]
