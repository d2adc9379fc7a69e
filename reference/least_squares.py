"""Linear regression: squared, penalised and absolute error.

`X` is `(n, d)`, one sample a row, bias column included. Vectors may be lists, columns or
matrices, and a gradient has the shape of the `w` that it was asked for.
"""

import numpy as np
from numpy.typing import ArrayLike

_REWEIGHTINGS = 40
_SMALLEST_RESIDUAL = 1e-6


def mse(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """The mean squared residual."""
    return float(np.mean(_residuals(w, X, y) ** 2))


def mse_gradient(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """The gradient of `mse` with respect to `w`."""
    return _chain_rule(2 * _residuals(w, X, y), w, X)


def least_squares(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """The minimiser of `mse`; the shortest one if `X` lacks rank. `y` may be `(n, k)`.

    It works on the singular values of `X`, so it loses half as many digits as
    `normal_equations`, which squares them.
    """
    return np.linalg.lstsq(np.asarray(X, dtype=float), np.asarray(y, dtype=float), rcond=None)[0]


def ridge(X: ArrayLike, y: ArrayLike, lam: float) -> np.ndarray:
    """The minimiser of `sum((X @ w - y)**2) + lam * sum(w**2)`, for `lam > 0`.

    The penalty is the squared error of `d` more samples, each asking one weight to be zero.
    """
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    d = X.shape[1]
    zeros = np.zeros((d, *y.shape[1:]))
    return least_squares(np.vstack([X, np.sqrt(lam) * np.eye(d)]), np.concatenate([y, zeros]))


def huber_loss(w: ArrayLike, X: ArrayLike, y: ArrayLike, mu: float) -> float:
    """The mean absolute residual, with the corner at 0 rounded off between `-mu` and `mu`."""
    r = _residuals(w, X, y)
    return float(np.mean(np.where(np.abs(r) >= mu, np.abs(r), r**2 / (2 * mu) + mu / 2)))


def huber_gradient(w: ArrayLike, X: ArrayLike, y: ArrayLike, mu: float) -> np.ndarray:
    """The gradient of `huber_loss`: a sample's slope is `r / mu`, but never steeper than 1."""
    return _chain_rule(np.clip(_residuals(w, X, y) / mu, -1, 1), w, X)


def robust_regression(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Nearly the least mean absolute error, by iteratively reweighted least squares.

    `abs(r)` is `r**2 / abs(r)`. Holding the divisor at its last value leaves a weighted
    least-squares problem, whose solution lowers the absolute error.
    """
    X, y = np.asarray(X, dtype=float), np.ravel(y)
    w = least_squares(X, y)
    for _ in range(_REWEIGHTINGS):
        weighted = X.T / np.maximum(np.abs(X @ w - y), _SMALLEST_RESIDUAL)
        w = np.linalg.solve(weighted @ X, weighted @ y)
    return w


def _residuals(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> np.ndarray:
    return np.asarray(X, dtype=float) @ np.ravel(w) - np.ravel(y)


def _chain_rule(slopes: np.ndarray, w: ArrayLike, X: ArrayLike) -> np.ndarray:
    """The gradient of a mean loss, from its slope at each residual."""
    return np.reshape(slopes @ np.asarray(X, dtype=float) / len(slopes), np.shape(w))


# Beyond the assignment: what else the lectures give.


def normal_equations(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Least squares as the lecture derives it: set the gradient to zero and solve.

    The columns must be independent, and the error grows with the condition number squared.
    """
    X = _independent_columns(X)
    return np.linalg.solve(X.T @ X, X.T @ np.asarray(y, dtype=float))


def least_absolute_deviations(X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """An exact minimiser of the mean absolute error, for independent columns.

    Some best fit passes through `d` of the samples. This is the simplex method on such fits:
    let go of one sample, slide to the best fit that keeps the others, and repeat.
    """
    X, y = _independent_columns(X), np.ravel(y).astype(float)
    n, d = X.shape
    # A fit through more than d samples could stall the walk. A tiny jitter rules that out.
    jitter = 1e-10 * (np.abs(y).max() or 1.0) * np.random.default_rng(0).uniform(-1, 1, n)
    r = -(y + jitter)
    # Column j: how the residuals move when held sample j alone is let go.
    moves = X.copy()
    held: list[int] = []
    for j in range(d):
        held.append(_slide(r, moves, j))
    while True:
        r[held] = 0
        # Letting a sample go costs 1 for each unit that it moves, and gains this from the rest.
        gains = np.abs(np.sign(r) @ moves)
        j = int(np.argmax(gains))
        if gains[j] <= 1 + 1e-9:
            return np.linalg.solve(X[held], y[held])
        held[j] = _slide(r, moves, j)


def _slide(r: np.ndarray, moves: np.ndarray, j: int) -> int:
    """Follow move `j` to its least error, updating `r` and `moves`; return the sample met."""
    move = moves[:, j].copy()
    moving = np.flatnonzero(np.abs(move) > 1e-11 * np.abs(move).max())
    # The error along a line is least at the weighted median of where residuals cross zero.
    order = moving[np.argsort(-r[moving] / move[moving])]
    weight = np.cumsum(np.abs(move[order]))
    met = int(order[np.searchsorted(weight, weight[-1] / 2)])
    move /= move[met]
    r -= r[met] * move
    moves -= np.outer(move, moves[met])
    moves[:, j] = move
    return met


def _independent_columns(X: ArrayLike) -> np.ndarray:
    X = np.asarray(X, dtype=float)
    if np.linalg.matrix_rank(X) < X.shape[1]:
        raise ValueError("the columns of X are linearly dependent")
    return X
