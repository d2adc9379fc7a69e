"""Mistakes in least squares, ridge and robust regression."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray


def _solve(X: Array, y: Array, penalty: float | Array = 0) -> Array:
    return np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)


def _reweight(X: Array, y: Array, weight: Callable[[Array], Array], rounds: int = 40) -> Array:
    w = _solve(X, y)
    for _ in range(rounds):
        scaled = X.T * weight(np.maximum(np.abs(X @ w - y), 1e-6))
        w = np.linalg.solve(scaled @ X, scaled @ y)
    return w


def least_squares__inverse_only(X: Array, y: Array) -> Any:
    """`X.T @ X` is inverted even when it has no inverse: columns may be dependent, or outnumber
    the rows.
    """
    return np.linalg.inv(X.T @ X) @ X.T @ y


def least_squares__trusts_an_exception(X: Array, y: Array) -> Any:
    """A singular `X.T @ X` goes unnoticed: after rounding, it need not be exactly singular."""
    try:
        return np.linalg.inv(X.T @ X) @ X.T @ y
    except np.linalg.LinAlgError:
        return np.linalg.pinv(X) @ y


def least_squares__adds_bias(X: Array, y: Array) -> Any:
    """There is one weight too many: `X` already holds its bias column."""
    return np.linalg.pinv(np.column_stack([np.ones(len(X)), X])) @ y


def least_squares__flattened(X: Array, y: Array) -> Any:
    """The result is flattened even when `y` has several columns."""
    return np.ravel(np.linalg.pinv(X) @ y)


def least_squares__transposed(X: Array, y: Array) -> Any:
    """With several targets the result is transposed: it should be `(d, k)`."""
    return (np.linalg.pinv(X) @ y).T


def least_squares__small_penalty(X: Array, y: Array) -> Any:
    """A penalty is added to make `X.T @ X` invertible, which moves the fit."""
    return _solve(X, y, 1e-2)


def least_squares__cut_off(X: Array, y: Array) -> Any:
    """Small singular values are cut off although they are far above rounding."""
    return np.linalg.pinv(X, 1e-3) @ y


def least_squares__small_weights_zeroed(X: Array, y: Array) -> Any:
    """For tiny targets the weights are all 0: look for a fixed threshold or tolerance."""
    w = np.linalg.pinv(X) @ y
    return np.where(np.isclose(w, 0), 0, w)


def least_squares__diagonal_only(X: Array, y: Array) -> Any:
    """Each weight is fitted alone, as if the columns of `X` were orthogonal."""
    return (X / np.sum(X**2, axis=0)).T @ y


def least_squares__entrywise_inverse(X: Array, y: Array) -> Any:
    """`X.T @ X` is inverted entry by entry, not as a matrix."""
    return np.nan_to_num((X.T @ X) ** -1.0, posinf=0) @ X.T @ y


def least_squares__no_inverse(X: Array, y: Array) -> Any:
    """`X.T @ X` is used where its inverse is needed."""
    return X.T @ X @ X.T @ y


def least_squares__centred(X: Array, y: Array) -> Any:
    """The data are centred for the fit, but the bias is not restored afterwards."""
    return np.linalg.pinv(X - X.mean(axis=0), 1e-12) @ (y - y.mean(axis=0))


def ridge__ignored(X: Array, y: Array, lam: float) -> Any:
    """The penalty has no effect: this is the ordinary least-squares fit."""
    return np.linalg.pinv(X) @ y


def ridge__times_n(X: Array, y: Array, lam: float) -> Any:
    """The penalty is `n` times too strong: the squared errors are summed, not averaged."""
    return _solve(X, y, lam * len(y))


def ridge__over_n(X: Array, y: Array, lam: float) -> Any:
    """The penalty is divided by `n`."""
    return _solve(X, y, lam / len(y))


def ridge__doubled(X: Array, y: Array, lam: float) -> Any:
    """The penalty is twice as strong as it should be."""
    return _solve(X, y, 2 * lam)


def ridge__halved(X: Array, y: Array, lam: float) -> Any:
    """The penalty is half as strong as it should be."""
    return _solve(X, y, lam / 2)


def ridge__squared(X: Array, y: Array, lam: float) -> Any:
    """The penalty is `lam` squared: extra rows of `X` get squared along with the rest."""
    return _solve(X, y, lam**2)


def ridge__subtracted(X: Array, y: Array, lam: float) -> Any:
    """The penalty has the wrong sign."""
    return _solve(X, y, -lam)


def ridge__bias_spared(X: Array, y: Array, lam: float) -> Any:
    """The bias is not penalised: here the penalty covers every weight."""
    return _solve(X, y, lam * (np.arange(X.shape[1]) > 0))


def ridge__every_entry(X: Array, y: Array, lam: float) -> Any:
    """`lam` is added to every entry of `X.T @ X`, not only to its diagonal."""
    return np.linalg.pinv(X.T @ X + lam) @ X.T @ y


def ridge__outside_inverse(X: Array, y: Array, lam: float) -> Any:
    """The penalty is added after the matrix is inverted: check the brackets."""
    return (np.linalg.pinv(X.T @ X) + lam * np.eye(X.shape[1])) @ X.T @ y


def ridge__shrunk(X: Array, y: Array, lam: float) -> Any:
    """The least-squares fit is shrunk as a whole, which is ridge only for orthonormal columns."""
    return np.linalg.pinv(X) @ y / (1 + lam)


def robust_regression__ordinary(X: Array, y: Array) -> Any:
    """The result is the ordinary least-squares fit, not the least absolute error."""
    return _solve(X, y)


def robust_regression__wide_band(X: Array, y: Array) -> Any:
    """The Huber loss is minimised with too wide a band: small residuals still count as squares."""
    return _reweight(X, y, lambda size: 1 / np.maximum(size, 1))


def robust_regression__weights_upside_down(X: Array, y: Array) -> Any:
    """Samples with large residuals get more weight, not less."""
    return _reweight(X, y, lambda size: size)


def robust_regression__one_round(X: Array, y: Array) -> Any:
    """The samples are reweighted only once: repeat until the fit settles."""
    return _reweight(X, y, lambda size: 1 / size, rounds=1)


def robust_regression__root_of_weights(X: Array, y: Array) -> Any:
    """The weights are too gentle, by a square root: the loss lies between the absolute and the
    squared error.
    """
    return _reweight(X, y, lambda size: size**-0.5)


def robust_regression__trimmed(X: Array, y: Array) -> Any:
    """Least squares on the samples that fit best is not the least absolute error of them all."""
    kept = np.argsort(np.abs(X @ _solve(X, y) - y))[: len(y) * 4 // 5]
    return _solve(X[kept], y[kept])


def robust_regression__too_few_steps(X: Array, y: Array) -> Any:
    """The descent stops long before it reaches the minimum."""
    w = np.zeros(X.shape[1])
    for _ in range(30):
        w = w - 0.01 * X.T @ np.sign(X @ w - y) / len(y)
    return w
