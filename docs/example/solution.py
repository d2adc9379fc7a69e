"""Lloyd's algorithm."""

import numpy as np


def nearest(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.linalg.norm(X[:, None] - centres, axis=2).argmin(axis=1)


class KMeans:
    def __init__(self, k: int) -> None:
        self.k = k

    def fit(self, X: np.ndarray) -> None:
        self.centres = X[: self.k]
        while not np.array_equal(moved := self._step(X), self.centres):
            self.centres = moved

    def predict(self, X: np.ndarray) -> np.ndarray:
        return nearest(X, self.centres)

    def _step(self, X: np.ndarray) -> np.ndarray:
        labels = self.predict(X)
        outlier = X[np.linalg.norm(X - self.centres[labels], axis=1).argmax()]
        groups = [X[labels == j] for j in range(self.k)]
        return np.array([group.mean(axis=0) if len(group) else outlier for group in groups])
