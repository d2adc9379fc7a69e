"""Data for the hidden checks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from assignments.shared.classification import clusters, with_bias
from assignments.shared.digits import ten_digits


class Case(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    k: int

    def weighted(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """`W`, `X` and `y`. The largest score is 3 in size, so no probability is below 2e-4."""
        W = rng.normal(size=(self.X.shape[1], self.k))
        return W * 3 / np.abs(self.X @ W).max(), self.X, self.y

    def run(self, rng: np.random.Generator, steps: int = 4) -> tuple:
        """The arguments of `fit_softmax`."""
        # The loss curves by at most `norm(X)**2 / (2 * n)`, and twice the inverse is stable.
        lr = rng.uniform(1.8, 2.2) * len(self.X) / np.linalg.norm(self.X, 2) ** 2
        return *self, float(lr), steps


KINDS: dict[str, Callable[[np.random.Generator], Case]] = {
    "separable clusters": lambda rng: Case(*clusters(rng, 22, 2, classes=4, spread=0.6), 4),
    "overlapping clusters": lambda rng: Case(*clusters(rng, 100, 4, classes=3, spread=2.0), 3),
    "two classes": lambda rng: Case(*clusters(rng, 17, 3, classes=2, spread=1.6), 2),
    "many classes": lambda rng: Case(*clusters(rng, 27, 2, classes=12, spread=1.0), 12),
    "handwritten digits": lambda rng: Case(*ten_digits(rng, each=3), 10),
}


def labelled(rng: np.random.Generator, y: list[int], d: int, k: int) -> Case:
    """Random points with these labels."""
    return Case(with_bias(rng.normal(size=(len(y), d - 1))), np.array(y), k)


def ordinary(rng: np.random.Generator) -> Case:
    return labelled(rng, [2, 0, 1, 3, 2, 0], d=3, k=4)


def large_features(rng: np.random.Generator) -> Case:
    case = ordinary(rng)
    return case._replace(X=case.X * [1, 40, 40])


def absent_classes(rng: np.random.Generator) -> list[Case]:
    """Without a middle class, the first, the last, and all but the first."""
    labels = [[3, 0, 1, 3, 0, 0], [1, 3, 2, 2, 1, 1], [2, 0, 1, 1, 0, 0], [0, 0, 0, 0, 0, 0]]
    return [labelled(rng, y, d=3, k=4) for y in labels]


def odd_shapes(rng: np.random.Generator) -> list[Case]:
    """Square in every way, wide, a single point, and a single feature."""
    return [
        labelled(rng, [1, 2, 0], d=3, k=3),
        labelled(rng, [1, 0], d=6, k=2),
        labelled(rng, [2], d=4, k=3),
        labelled(rng, [0, 2, 1, 2, 2], d=2, k=3),
    ]


def converging(rng: np.random.Generator) -> Case:
    """Every point is there under every label, so the minimum is near and descent reaches it."""
    points = np.array([-1.2, 0.1, 1.1]) + rng.uniform(-0.05, 0.05, 3)
    rows, y = [0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 2], [0, 0, 1, 2, 0, 1, 2, 0, 1, 1, 2, 1]
    return Case(with_bias(points[rows, None]), np.array(y), 3)


def scored(rng: np.random.Generator, scores: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Random `W` and well-conditioned `X` with these scores."""
    scores = np.asarray(scores, dtype=float)
    shape = len(scores), len(scores) + 1
    X = with_bias(2 * np.eye(*shape) + rng.uniform(-0.2, 0.2, shape))
    return X.T @ np.linalg.solve(X @ X.T, scores), X


def spread_rows(rng: np.random.Generator, n: int, k: int) -> np.ndarray:
    """Scores between -2 and 2 that stay apart, in another order in each row."""
    rows = np.linspace(-1.5, 1.5, k)[(np.arange(k) - np.arange(n)[:, None]) % k]
    return rows * np.linspace(1, 0.5, n)[:, None] + rng.uniform(-0.1, 0.1, (n, k))


def shifted(rng: np.random.Generator, shifts: ArrayLike) -> tuple[np.ndarray, ...]:
    """`W`, `X` and `y` for four points, with `shifts` added to their ordinary scores."""
    return *scored(rng, spread_rows(rng, 4, 3) + shifts), np.array([1, 0, 2, 1])


def confident(
    rng: np.random.Generator, own_score: float, copies: int = 1
) -> tuple[np.ndarray, ...]:
    """`W`, `X` and `y` for copies of four points, whose other classes score about 0."""
    y = np.array([1, 0, 2, 1])
    W, X = scored(rng, rng.uniform(-0.3, 0.3, (4, 3)) + own_score * np.eye(3)[y])
    return W, np.tile(X, (copies, 1)), np.tile(y, copies)
