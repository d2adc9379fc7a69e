"""Other right answers. None may ever lose a point."""

import math

import numpy as np
from solution import KMeans


def nearest__in_plain_python(X: np.ndarray, centres: np.ndarray) -> list[int]:
    return [min(range(len(centres)), key=lambda j: math.dist(x, centres[j])) for x in X]


class KMeans__from_a_random_start(KMeans):
    def fit(self, X: np.ndarray) -> None:
        super().fit(np.random.default_rng().permutation(X))
