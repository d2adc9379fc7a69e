"""Known mistakes in `softmax` and `predict`."""

import numpy as np
from numpy import ndarray as Array

from reference import softmax as reference


def _normalised(exponents: Array, axis: int | None = 1, guard: float = 0.0) -> Array:
    with np.errstate(all="ignore"):
        odds = np.exp(exponents)
        return odds / (odds.sum(axis=axis, keepdims=True) + guard)


def _shifted(Z: Array) -> Array:
    return Z - Z.max(axis=1, keepdims=True)


def softmax__unshifted(Z: Array) -> Array:
    """Scores go into the exponential as they are, so huge ones overflow or underflow."""
    return _normalised(Z)


def softmax__one_shift(Z: Array) -> Array:
    """The whole matrix is shifted by one number, so rows far below the top one underflow."""
    return _normalised(Z - Z.max())


def softmax__shifted_by_mean(Z: Array) -> Array:
    """The shift of a row leaves large positive scores in it, which overflow."""
    return _normalised(Z - Z.mean(axis=1, keepdims=True))


def softmax__shifted_only_down(Z: Array) -> Array:
    """A row of hugely negative scores underflows to 0/0."""
    return _normalised(Z - np.maximum(Z.max(axis=1, keepdims=True), 0))


def softmax__shifted_by_column(Z: Array) -> Array:
    """Each column is shifted by its own number, which changes the probabilities of a row."""
    return reference.softmax(Z - Z.max(axis=0))


def softmax__clipped(Z: Array) -> Array:
    """Huge scores are clipped, which loses the differences between them."""
    return _normalised(np.clip(Z, -500, 500))


def softmax__over_columns(Z: Array) -> Array:
    """The columns sum to 1, not the rows."""
    return reference.softmax(Z.T).T


def softmax__whole_matrix(Z: Array) -> Array:
    """The whole matrix sums to 1: each row should."""
    return _normalised(Z - Z.max(), axis=None)


def softmax__no_keepdims(Z: Array) -> Array:
    """A vector with one number for each row is broadcast along the wrong axis."""
    odds = np.exp(_shifted(Z))
    return odds / odds.sum(axis=1)


def softmax__not_normalised(Z: Array) -> Array:
    """The exponentials are never divided by their sum."""
    return np.exp(_shifted(Z))


def softmax__large_guard(Z: Array) -> Array:
    """The rows sum to a little less than 1: a guard in the denominator is too large."""
    return _normalised(_shifted(Z), guard=1e-5)


def softmax__single_precision(Z: Array) -> Array:
    """The scores are held in single precision, which blurs the differences between huge ones."""
    return reference.softmax(Z.astype(np.float32))


def softmax__negated(Z: Array) -> Array:
    """Higher scores get lower probabilities: the exponent has the wrong sign."""
    return reference.softmax(-Z)


def predict__probabilities(W: Array, X: Array) -> Array:
    """The result holds all the probabilities, not one class for each point."""
    return reference.softmax(X @ W)


def predict__top_probability(W: Array, X: Array) -> Array:
    """The result is the highest probability, not the class that has it."""
    return reference.softmax(X @ W).max(axis=1)


def predict__wrong_axis(W: Array, X: Array) -> Array:
    """The result is the best point of each class, not the best class of each point."""
    return np.argmax(X @ W, axis=0)


def predict__no_axis(W: Array, X: Array) -> np.intp:
    """The result is one index into the whole matrix: an `axis` is missing."""
    return np.argmax(X @ W)


def predict__least_probable(W: Array, X: Array) -> Array:
    """The result is the least probable class."""
    return np.argmin(X @ W, axis=1)


def predict__from_one(W: Array, X: Array) -> Array:
    """The classes are numbered from 1, not from 0."""
    return reference.predict(W, X) + 1


def predict__best_starts_at_zero(W: Array, X: Array) -> Array:
    """Class 0 is chosen whenever all the scores of a row are negative."""
    return np.argmax(np.maximum(X @ W, 0), axis=1)


def predict__all_tied_classes(W: Array, X: Array) -> Array:
    """At a tie, all the tied classes are returned: each point needs exactly one."""
    return np.nonzero(_shifted(X @ W) == 0)[1]
