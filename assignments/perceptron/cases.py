"""Data for the hidden checks.

Whether a faulty learner slips depends on the points that it happens to meet. So each data set
has one fixed geometry, and the run's seed turns it: the numbers are new on every seed, and the
verdicts are not.
"""

from typing import NamedTuple

import numpy as np

from assignments.shared import classification as data
from assignments.shared.classification import Dataset
from assignments.shared.digits import two_digits


class Case(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    max_updates: int

    def limited(self, max_updates: int) -> "Case":
        return self._replace(max_updates=max_updates)

    def turned(self, rng: np.random.Generator) -> "Case":
        return Case(data.turned(rng, self.X), self.y.copy(), self.max_updates)


def _orthogonal() -> Dataset:
    """Each update leaves all other scores at exactly 0, in any order."""
    sign = np.array([[1.0, 1.0], [1.0, -1.0]])
    return np.kron(sign, np.kron(sign, sign))[1:], np.array([1, -1, -1, 1, -1, 1, -1])


def _fan() -> Dataset:
    """Any first update beats w = 0 under every tie rule, and leaves a point misclassified."""
    angles = np.radians([-62, 57, -44, 41]).repeat(2)
    y = np.resize([1, -1], len(angles))
    radii = y * np.linspace(7, 9, len(angles))
    points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return data.with_bias(points), y


def _lone_point(row: int, label: int, n: int) -> Dataset:
    """One point of its class, which stays misclassified until an update adds it."""
    points = np.column_stack([np.linspace(1.2, 1.9, n), 0.3 * np.sin(np.arange(n))])
    y = np.full(n, -label)
    points[row], y[row] = (0.25, 0.1), label
    return data.with_bias(points), y


def _signed(points: np.ndarray, y: np.ndarray) -> Dataset:
    """Data whose updates add `points`, which are so long that the bias decides no verdict."""
    return data.with_bias(y[:, None] * points), y


def _cube() -> Dataset:
    """A point for each corner of a cube. Updates leave wrong the corners next to those added.

    So in any order row 1 has three mistakes, and rows 0, 2 and 3 have at least four.
    """
    corners = np.arange(8)
    adjacent = np.isin(corners[:, None] ^ corners, (1, 2, 4))
    products = np.eye(8) - 0.27 * adjacent + 0.02
    return _signed(1000 * np.linalg.cholesky(products), np.resize([1, -1], 8))


def _triangle(label: int) -> Dataset:
    """Any first update leaves four of six points wrong. Five have this label."""
    angles = np.radians([10, 130, 250]).repeat(2)
    points = 9 * np.column_stack([np.cos(angles), np.sin(angles)])
    return _signed(points, label * np.array([1, 1, 1, -1, 1, 1]))


def _two_heaps(positives: int, negatives: int, gap: float) -> Dataset:
    """Copies of two points. In a short run each row gets one heap wrong, and both take a turn."""
    y = np.repeat([1, -1], [positives, negatives])
    return data.with_bias(np.where(y > 0, 10.3, 10.3 - gap)[:, None]), y


_fixed = np.random.default_rng

SEPARABLE = {
    "wide margin": Case(*data.separable(_fixed(1), n=24, features=4, margin=0.4), 300),
    "thin margin": Case(*data.separable(_fixed(2), n=30, margin=0.02), 400),
    "needs a bias": Case(*data.separable_with_bias(_fixed(3)), 300),
    "unbalanced": Case(*data.separable(_fixed(4), n=25, features=3, margin=0.2, positives=3), 300),
    "integer grid": Case(*data.integer_grid(_fixed(5)), 300),
}
NOT_SEPARABLE = {
    "label noise": Case(*data.label_noise(_fixed(6), n=26), 40),
    "overlap": Case(*data.overlapping(_fixed(7), n=25, features=3), 37),
    "XOR": Case(*data.xor(_fixed(8), n=12), 45),
    "one point under both labels": Case(*data.contradictory(_fixed(9)), 30),
    "handwritten digits": Case(*two_digits(), 35),
}
ORTHOGONAL = Case(*_orthogonal(), 20)
FAN = Case(*_fan(), 1)
LONE_POINTS = [Case(*_lone_point(0, 1, n=9), 50), Case(*_lone_point(-1, -1, n=120), 50)]
# Two updates separate these points, and leave scores of about 5e-6.
CLOSE_PAIR = Case(np.array([[1, 0.001, 0.001], [1, -0.001, -0.0015]]), np.array([1, -1]), 20)
ONE_POINT = Case(np.array([[1, 0.7]]), np.array([-1]), 5)
# In any order, the third update here is the best and the fourth returns to w = 0.
SQUARE = Case(data.with_bias(data.CORNERS), data.CORNER_LABELS, 6)
FIRST_IS_BEST = Case(*_cube(), 3)
# `w = 0` beats row 1 only if its scores count for the larger class, which differs between these.
MOSTLY_WRONG = [Case(*_triangle(label), 1) for label in (1, -1)]
# In any order, these runs must go on from a row with one mistake in 200.
NEARLY_RIGHT = Case(*_two_heaps(199, 1, gap=7.1), 5)
# The losses here differ by one point in 199.
CLOSE_LOSSES = [Case(*_two_heaps(*heaps, gap=3.1), 3) for heaps in [(100, 99), (99, 100)]]
# Separating these two points takes over 100 updates, so the only best row comes late.
SLOW_PAIR = Case(*_two_heaps(1, 1, gap=1.1), 400)
# A sweep makes at most two updates here, so this run outlasts 100 sweeps.
ENDLESS = Case(np.array([[1.0, 2.0], [1.0, 2.0]]), np.array([1, -1]), 205)


def scored(rng: np.random.Generator, scores: np.ndarray, d: int) -> tuple[np.ndarray, np.ndarray]:
    """Random `w` and `X` with these scores. The bias outweighs every one, so it always matters."""
    w = rng.uniform(0.5, 2, d) * np.resize([1, -1], d)
    w[0] += np.abs(scores).max()
    X = data.with_bias(rng.normal(size=(len(scores), d - 1)))
    X[:, -1] += (scores - X @ w) / w[-1]
    return w, X


def scored_exactly(rng: np.random.Generator, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like `scored`, in whole numbers, so that no rounding touches a score of 0."""
    w = np.array([rng.integers(5, 9), -rng.integers(2, 5), 1.0])
    X = data.with_bias(rng.integers(-3, 4, (len(scores), 2)))
    X[:, -1] += scores - X @ w
    return w, X


def random_scores(rng: np.random.Generator, n: int, size: float = 1.0) -> np.ndarray:
    """Scores of alternating sign, from 0.2 to 3 times `size`, in no order of magnitude."""
    sizes = np.linspace(0.2, 2.8, n) + rng.uniform(0, 0.2, n)
    return size * np.resize([1, -1], n) * rng.permutation(sizes)
