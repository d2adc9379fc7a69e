"""The other legal tie rules of the helper parts: a score of 0 is +1, or it is -1."""

import numpy as np
from numpy.typing import ArrayLike

from reference import perceptron as reference


def _predict(w: ArrayLike, X: ArrayLike, tie: int) -> np.ndarray:
    signs = reference.predict(w, X)
    return signs + tie * (signs == 0)


def _loss(w: ArrayLike, X: ArrayLike, y: ArrayLike, tie: int) -> float:
    return float(np.mean(_predict(w, X, tie) != np.ravel(y)))


def _update(w: ArrayLike, x: ArrayLike, y: ArrayLike, lr: float, tie: int) -> np.ndarray:
    step_size = lr if _loss(w, np.ravel(x), y, tie) else 0.0
    return reference.perceptron_update(w, x, y, step_size)


def predict__tie_is_positive(w: ArrayLike, X: ArrayLike) -> np.ndarray:
    return _predict(w, X, +1)


def predict__tie_is_negative(w: ArrayLike, X: ArrayLike) -> np.ndarray:
    return _predict(w, X, -1)


def zero_one_loss__tie_is_positive(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    return _loss(w, X, y, +1)


def zero_one_loss__tie_is_negative(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    return _loss(w, X, y, -1)


def perceptron_update__tie_is_positive(
    w: ArrayLike, x: ArrayLike, y: ArrayLike, lr: float
) -> np.ndarray:
    return _update(w, x, y, lr, +1)


def perceptron_update__tie_is_negative(
    w: ArrayLike, x: ArrayLike, y: ArrayLike, lr: float
) -> np.ndarray:
    return _update(w, x, y, lr, -1)
