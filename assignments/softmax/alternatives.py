"""Right solutions, by other formulas and in other shapes than the reference's."""

import math
from decimal import Decimal

import numpy as np
from numpy import ndarray as Array

Table = list[list[float]]


def _unshifted(W: Array, X: Array) -> Array:
    """Enough for every part but `softmax`, since no other meets a score beyond 100."""
    odds = np.exp(X @ W)
    return odds / odds.sum(axis=1)[:, None]


def _row_probabilities(scores: list[float]) -> list[float]:
    odds = [math.exp(score - max(scores)) for score in scores]
    return [value / sum(odds) for value in odds]


def _row_scores(W: Array | Table, x: Array) -> list[float]:
    return [sum(W[j][c] * x[j] for j in range(len(x))) for c in range(len(W[0]))]


def softmax__lists(Z: Array) -> Table:
    return [_row_probabilities(row) for row in Z.tolist()]


def softmax__pairwise_differences(Z: Array) -> Array:
    gaps = np.minimum(Z[:, None, :] - Z[:, :, None], 600)
    return 1 / np.exp(gaps).sum(axis=2)


def softmax__logaddexp(scores: Array) -> Array:
    return np.exp(scores.T - np.logaddexp.reduce(scores, axis=1)).T


def softmax__clipped_after_shift(Z: Array, floor: float = -30.0) -> Array:
    odds = np.exp(np.clip(Z - Z.max(axis=1)[:, None], floor, 0))
    return odds / (odds.sum(axis=1, keepdims=True) + 1e-12)


def softmax__decimals(Z: Array) -> Table:
    odds = [[Decimal(score).exp() for score in row] for row in Z.tolist()]
    return [[float(value / sum(row)) for value in row] for row in odds]


def softmax__matrix(Z: Array) -> Array:
    scores = np.asmatrix(Z)
    odds = np.exp(scores - scores.max(axis=1))
    return odds / odds.sum(axis=1)


def cross_entropy__guarded(W: Array, X: Array, y: Array) -> float:
    return -np.log(_unshifted(W, X)[np.arange(len(y)), y] + 1e-12).mean()


def cross_entropy__clipped_one_hot(W: Array, X: Array, y: Array) -> float:
    probabilities = np.clip(_unshifted(W, X), 1e-7, 1 - 1e-7)
    return -np.sum(np.eye(W.shape[1])[y] * np.log(probabilities)) / len(X)


def cross_entropy__guarded_sum(W: Array, X: Array, y: Array) -> Array:
    scores = X @ W - np.max(X @ W)
    totals = np.log(np.exp(scores).sum(axis=1, keepdims=True) + 1e-12)
    return np.mean(totals - np.take_along_axis(scores, y[:, None], axis=1), axis=0)


def cross_entropy__loops(W: Array, X: Array, y: Array) -> float:
    own = [_row_probabilities(_row_scores(W, x))[label] for x, label in zip(X, y, strict=True)]
    return -math.fsum(map(math.log, own)) / len(own)


def cross_entropy__geometric_mean(W: Array, X: Array, y: Array) -> float:
    return -math.log(np.prod(np.diag(_unshifted(W, X)[:, y]) ** (1 / len(y))))


def cross_entropy__margins(W: Array, X: Array, y: Array) -> float:
    margins = X @ W - np.einsum("ij,ji->i", X, W[:, y])[:, None]
    return np.log(np.exp(margins).sum(axis=1)).mean()


def cross_entropy_gradient__indexed(W: Array, X: Array, y: Array) -> Array:
    errors = _unshifted(W, X)
    errors[range(len(y)), y] -= 1
    return np.einsum("ij,ic->jc", X, errors / len(y))


def cross_entropy_gradient__by_class(W: Array, X: Array, y: Array) -> Array:
    probabilities = softmax__logaddexp(X @ W)
    columns = [probabilities[:, c] @ X - X[y == c].sum(axis=0) for c in range(W.shape[1])]
    return np.column_stack(columns) / len(X)


def cross_entropy_gradient__loops(W: Array | Table, X: Array, y: Array) -> Table:
    gradient = [[0.0] * len(row) for row in W]
    for x, label in zip(X, y, strict=True):
        for c, probability in enumerate(_row_probabilities(_row_scores(W, x))):
            for j, feature in enumerate(x):
                gradient[j][c] += (probability - int(c == label)) * feature / len(X)
    return gradient


def cross_entropy_gradient__central_differences(W: Array, X: Array, y: Array) -> Array:
    nudges = 1e-6 * np.eye(W.size).reshape(-1, *W.shape)
    loss = cross_entropy__guarded
    return np.reshape([loss(W + h, X, y) - loss(W - h, X, y) for h in nudges], W.shape) / 2e-6


def cross_entropy_gradient__jacobians(W: Array, X: Array, y: Array) -> Array:
    terms = [
        np.outer(x, (np.diag(p) - np.outer(p, p))[label] / -p[label])
        for x, p, label in zip(X, _unshifted(W, X), y, strict=True)
    ]
    return np.mean(terms, axis=0)


def fit_softmax__in_place(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    W = np.zeros((k, len(X.T))).T
    while (steps := steps - 1) >= 0:
        W -= lr * cross_entropy_gradient__by_class(W, X, y)
    return W


def fit_softmax__dual(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    gram, coefficients = X @ X.T, np.zeros((len(y), k))
    for _ in range(steps):
        coefficients += lr / len(y) * (np.eye(k)[y] - _unshifted(coefficients, gram))
    return X.T @ coefficients


def fit_softmax__lists(X: Array, y: Array, k: int, lr: float, steps: int) -> Table:
    W = [[0.0] * k for _ in X[0]]
    for _ in range(steps):
        gradient = cross_entropy_gradient__loops(W, X, y)
        W = [[W[j][c] - lr * gradient[j][c] for c in range(k)] for j in range(len(W))]
    return W


def fit_softmax__recursive(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    if steps == 0:
        return np.zeros((X.shape[1], k), dtype=int)
    W, order = fit_softmax__recursive(X, y, k, lr, steps - 1), np.random.permutation(len(y))
    return W - lr * cross_entropy_gradient__indexed(W, X[order], y[order])


def predict__last_at_a_tie(W: Array, X: Array) -> Array:
    return np.argsort(X @ W, axis=1, kind="stable")[:, -1:]


def predict__random_at_a_tie(W: Array, X: Array) -> list[int]:
    return [np.random.choice(np.flatnonzero(row == row.max())) for row in X @ W]


def predict__least_surprise(W: Array, X: Array) -> Array:
    return np.argmin(-np.log(_unshifted(W, X) + 1e-12), axis=1).astype(float)


def predict__loops(W: Array, X: Array) -> tuple[int, ...]:
    return tuple(max(range(len(W[0])), key=_row_scores(W, x).__getitem__) for x in X)
