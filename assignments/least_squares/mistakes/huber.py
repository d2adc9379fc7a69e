"""Mistakes in the Huber loss and its gradient."""

from typing import Any

import numpy as np

Array = np.ndarray


def _loss(r: Array, mu: float) -> Array:
    return np.where(np.abs(r) >= mu, np.abs(r), r**2 / (2 * mu) + mu / 2)


def _gradient(X: Array, outside: Any, outer: Any, inner: Any) -> Array:
    return X.T @ np.where(outside, outer, inner) / len(X)


def huber_loss__sum(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The losses are summed, not averaged."""
    return np.sum(_loss(X @ w - y, mu))


def huber_loss__no_offset(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The constant of the quadratic case is missing, so the two cases do not meet."""
    r = X @ w - y
    return np.mean(_loss(r, mu) - (np.abs(r) < mu) * mu / 2)


def huber_loss__textbook(w: Array, X: Array, y: Array, mu: float) -> Any:
    """This is the Huber loss as many books scale it. The handout's form is different."""
    return mu * (np.mean(_loss(X @ w - y, mu)) - mu / 2)


def huber_loss__shifted(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The loss is shifted to be 0 at a residual of 0. The handout's form is not."""
    return np.mean(_loss(X @ w - y, mu)) - mu / 2


def huber_loss__signed_test(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The residual is compared with `mu` without its absolute value."""
    r = X @ w - y
    return np.mean(np.where(r >= mu, np.abs(r), _loss(0 * r, mu) + r**2 / (2 * mu)))


def huber_loss__signed_value(w: Array, X: Array, y: Array, mu: float) -> Any:
    """Outside the band the residual keeps its sign: an `abs` is missing."""
    r = X @ w - y
    return np.mean(np.where(np.abs(r) >= mu, r, _loss(r, mu)))


def huber_loss__swapped(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The two cases are swapped."""
    size = np.abs(X @ w - y)
    return np.mean(np.where(size < mu, size, size**2 / (2 * mu) + mu / 2))


def huber_loss__brackets(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The squared residual is multiplied by `mu`, not divided: check the brackets."""
    size = np.abs(X @ w - y)
    return np.mean(np.where(size >= mu, size, size**2 / 2 * mu + mu / 2))


def huber_loss__edge_dropped(w: Array, X: Array, y: Array, mu: float) -> Any:
    """A residual of exactly `mu` in size falls in neither case."""
    r = X @ w - y
    return np.mean(_loss(r, mu) * (np.abs(r) != mu))


def huber_loss__edge_twice(w: Array, X: Array, y: Array, mu: float) -> Any:
    """A residual of exactly `mu` in size falls in both cases, and counts twice."""
    r = X @ w - y
    return np.mean(_loss(r, mu) * (1 + (np.abs(r) == mu)))


def huber_loss__of_the_mean(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The loss is applied to the mean absolute residual, not to each residual."""
    return _loss(np.abs(X @ w - y).mean(), mu)


def huber_loss__mu_ignored(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The band always has half-width 1: `mu` is ignored."""
    return np.mean(_loss(X @ w - y, 1))


def huber_gradient__sum(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The gradient is summed over the samples, not averaged."""
    return X.T @ np.clip((X @ w - y) / mu, -1, 1)


def huber_gradient__sign_lost(w: Array, X: Array, y: Array, mu: float) -> Any:
    """Outside the band the slope is always +1: it loses the residual's sign."""
    r = X @ w - y
    return _gradient(X, np.abs(r) >= mu, 1, r / mu)


def huber_gradient__signed_test(w: Array, X: Array, y: Array, mu: float) -> Any:
    """Large residuals of one sign are treated as inside the band."""
    r = X @ w - y
    return _gradient(X, r >= mu, 1, r / mu)


def huber_gradient__not_divided(w: Array, X: Array, y: Array, mu: float) -> Any:
    """Inside the band the slope does not depend on `mu`, but it should."""
    r = X @ w - y
    return _gradient(X, np.abs(r) >= mu, np.sign(r), r)


def huber_gradient__half_inside(w: Array, X: Array, y: Array, mu: float) -> Any:
    """Inside the band the slope is half what it should be."""
    r = X @ w - y
    return _gradient(X, np.abs(r) >= mu, np.sign(r), r / (2 * mu))


def huber_gradient__swapped(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The two cases are swapped."""
    r = X @ w - y
    return _gradient(X, np.abs(r) < mu, np.sign(r), r / mu)


def huber_gradient__textbook(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The gradient is `mu` times too large, as for the Huber loss of many books."""
    return X.T @ np.clip(X @ w - y, -mu, mu) / len(y)


def huber_gradient__opposite(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The gradient has the opposite sign: check the order in the residual."""
    return X.T @ np.clip((y - X @ w) / mu, -1, 1) / len(y)


def huber_gradient__sign_only(w: Array, X: Array, y: Array, mu: float) -> Any:
    """The band is ignored: this is the gradient of the plain absolute error."""
    return X.T @ np.sign(X @ w - y) / len(y)


def huber_gradient__outliers_dropped(w: Array, X: Array, y: Array, mu: float) -> Any:
    """Residuals outside the band add nothing to the gradient."""
    r = X @ w - y
    return _gradient(X, np.abs(r) >= mu, 0, r / mu)


def huber_gradient__zero_over_zero(w: Array, X: Array, y: Array, mu: float) -> Any:
    """A residual of exactly 0 is divided by its own size, which gives NaN."""
    r = X @ w - y
    return X.T @ (r / np.abs(r) * np.minimum(np.abs(r) / mu, 1)) / len(y)
