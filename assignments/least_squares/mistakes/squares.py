"""Mistakes in the mean squared error and its gradient."""

from typing import Any

import numpy as np

Array = np.ndarray


def mse__sum(w: Array, X: Array, y: Array) -> Any:
    """The squared residuals are summed, not averaged."""
    return np.sum((X @ w - y) ** 2)


def mse__half(w: Array, X: Array, y: Array) -> Any:
    """The result is half the mean squared error: this course has no factor 1/2."""
    return np.mean((X @ w - y) ** 2) / 2


def mse__root(w: Array, X: Array, y: Array) -> Any:
    """The result is the root of the mean squared error: take no root."""
    return np.sqrt(np.mean((X @ w - y) ** 2))


def mse__norm_not_squared(w: Array, X: Array, y: Array) -> Any:
    """The norm of the residuals is not squared."""
    return np.linalg.norm(X @ w - y) / len(y)


def mse__absolute(w: Array, X: Array, y: Array) -> Any:
    """The residuals' absolute values are averaged, not their squares."""
    return np.mean(np.abs(X @ w - y))


def mse__signed(w: Array, X: Array, y: Array) -> Any:
    """The residuals are averaged without being squared."""
    return np.mean(X @ w - y)


def mse__square_of_mean(w: Array, X: Array, y: Array) -> Any:
    """The mean residual is squared: square each residual first."""
    return np.mean(X @ w - y) ** 2


def mse__variance(w: Array, X: Array, y: Array) -> Any:
    """The result is the variance of the residuals: their mean should not be taken off."""
    return np.var(X @ w - y)


def mse__by_columns(w: Array, X: Array, y: Array) -> Any:
    """The sum is divided by the number of columns, not the number of samples."""
    return np.sum((X @ w - y) ** 2) / len(w)


def mse__by_one_less(w: Array, X: Array, y: Array) -> Any:
    """The sum is divided by one less than the number of samples."""
    return np.sum((X @ w - y) ** 2) / (len(y) - 1)


def mse__broadcast(w: Array, X: Array, y: Array) -> Any:
    """A column and a flat array are subtracted, so every prediction meets every target."""
    return np.mean((X @ w[:, None] - y) ** 2)


def mse__plus(w: Array, X: Array, y: Array) -> Any:
    """The targets are added to the predictions, not subtracted."""
    return np.mean((X @ w + y) ** 2)


def mse__difference_of_squares(w: Array, X: Array, y: Array) -> Any:
    """Predictions and targets are squared separately: subtract first, then square."""
    return np.mean((X @ w) ** 2 - y**2)


def mse_gradient__half(w: Array, X: Array, y: Array) -> Any:
    """The result is exactly half the gradient: the factor 2 is missing."""
    return X.T @ (X @ w - y) / len(y)


def mse_gradient__sum(w: Array, X: Array, y: Array) -> Any:
    """The gradient is summed over the samples, not averaged."""
    return 2 * X.T @ (X @ w - y)


def mse_gradient__bare(w: Array, X: Array, y: Array) -> Any:
    """The factor `2 / n` is missing."""
    return X.T @ (X @ w - y)


def mse_gradient__sign(w: Array, X: Array, y: Array) -> Any:
    """The gradient has the opposite sign: check the order in the residual."""
    return 2 * X.T @ (y - X @ w) / len(y)


def mse_gradient__by_columns(w: Array, X: Array, y: Array) -> Any:
    """The sum is divided by the number of columns, not the number of samples."""
    return 2 * X.T @ (X @ w - y) / len(w)


def mse_gradient__no_targets(w: Array, X: Array, y: Array) -> Any:
    """The targets `y` do not enter the gradient."""
    return 2 * X.T @ X @ w / len(y)


def mse_gradient__brackets(w: Array, X: Array, y: Array) -> Any:
    """The factor `2 / n` covers only one of the two terms: check the brackets."""
    return 2 / len(y) * X.T @ X @ w - X.T @ y


def mse_gradient__means_multiplied(w: Array, X: Array, y: Array) -> Any:
    """The residuals are averaged before they meet their own rows of `X`."""
    return 2 * X.mean(axis=0) * np.mean(X @ w - y)


def mse_gradient__last_sample(w: Array, X: Array, y: Array) -> Any:
    """Only the last sample counts: the loop overwrites its sum."""
    return 2 * X[-1] * (X[-1] @ w - y[-1]) / len(y)
