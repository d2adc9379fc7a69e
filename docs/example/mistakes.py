"""Wrong answers. A student whose outputs equal one of these is told its docstring."""

import numpy as np
from solution import KMeans, nearest


def nearest__by_city_blocks(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """It adds up absolute differences, which is not the Euclidean distance."""
    return np.abs(X[:, None] - centres).sum(axis=2).argmin(axis=1)


def nearest__from_one(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """It numbers the centres from 1, not from 0."""
    return nearest(X, centres) + 1


class KMeans__one_step(KMeans):
    """The centres move only once: repeat until nothing changes."""

    def fit(self, X: np.ndarray) -> None:
        self.centres = X[: self.k]
        self.centres = self._step(X)
