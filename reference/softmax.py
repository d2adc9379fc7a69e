"""Softmax regression: a linear classifier for `k` classes.

`X` is `(n, d)`, one sample a row, and holds its bias column. `W` is `(d, k)`, one class a
column, so `X @ W` holds a score for each sample and class. Labels are `0 ... k - 1`.
"""

import numpy as np
from numpy.typing import ArrayLike


def softmax(Z: ArrayLike) -> np.ndarray:
    """Each row of scores as probabilities: `exp(z) / sum(exp(z))`."""
    return np.exp(_log_softmax(Z))


def cross_entropy(W: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """The mean of minus the logarithm of each sample's probability for its own class."""
    log_probabilities = _log_softmax(_scores(W, X))
    return float(-np.mean(log_probabilities[_one_hot(y, W)]))


def cross_entropy_gradient(W: ArrayLike, X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """The gradient of `cross_entropy` with respect to `W`.

    With respect to one sample's scores it is the probabilities minus the one-hot label. The
    chain rule multiplies that by the sample.
    """
    errors = softmax(_scores(W, X)) - _one_hot(y, W)
    return np.asarray(X).T @ errors / len(errors)


def fit_softmax(X: ArrayLike, y: ArrayLike, k: int, lr: float, steps: int) -> np.ndarray:
    """`W` after `steps` steps of full-batch gradient descent on `cross_entropy`, from zero.

    On separable data the loss has no minimiser, and `W` grows for as long as the run lasts.
    """
    W = np.zeros((np.shape(X)[1], k))
    for _ in range(steps):
        W = W - lr * cross_entropy_gradient(W, X, y)
    return W


def predict(W: ArrayLike, X: ArrayLike) -> np.ndarray:
    """The most probable class of each row, the first at a tie. Softmax keeps the scores' order."""
    return _scores(W, X).argmax(axis=-1)


def _scores(W: ArrayLike, X: ArrayLike) -> np.ndarray:
    return np.asarray(X) @ np.asarray(W)


def _log_softmax(Z: ArrayLike) -> np.ndarray:
    # Shifting a row changes none of its probabilities. With its largest score at 0, no
    # exponential overflows and their sum is at least 1.
    Z = np.asarray(Z, dtype=float)
    shifted = Z - Z.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def _one_hot(y: ArrayLike, W: ArrayLike) -> np.ndarray:
    """An `(n, k)` mask of the true classes. `W` gives `k`, since a class may be absent from `y`."""
    return np.ravel(y)[:, None] == np.arange(np.shape(W)[1])
