"""Mistakes in `numerical_gradient` and `step_size_limit`."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray


def _rises(f: Callable, w: Array, up: float, down: float) -> Array:
    return np.array([f(w + up * e) - f(w - down * e) for e in np.eye(len(w))])


def _eigenvalues(X: Array) -> Array:
    return np.linalg.eigvalsh(X.T @ X)


def numerical_gradient__forward(f: Callable, w: Array, h: float) -> Any:
    """These are forward differences, not central ones."""
    return _rises(f, w, h, 0) / h


def numerical_gradient__backward(f: Callable, w: Array, h: float) -> Any:
    """These are backward differences, not central ones."""
    return _rises(f, w, 0, h) / h


def numerical_gradient__divided_by_h(f: Callable, w: Array, h: float) -> Any:
    """The result is twice too large: the two points are `2 * h` apart."""
    return _rises(f, w, h, h) / h


def numerical_gradient__brackets(f: Callable, w: Array, h: float) -> Any:
    """The difference is multiplied by `h`, not divided: check the brackets."""
    return _rises(f, w, h, h) / 2 * h


def numerical_gradient__half_step(f: Callable, w: Array, h: float) -> Any:
    """`w` is nudged by half of `h` each way, not by `h`."""
    return _rises(f, w, h / 2, h / 2) / h


def numerical_gradient__own_step(f: Callable, w: Array, h: float) -> Any:
    """The given `h` is ignored in favour of a fixed small step."""
    return _rises(f, w, 1e-5, 1e-5) / 2e-5


def numerical_gradient__opposite(f: Callable, w: Array, h: float) -> Any:
    """The result has the opposite sign: the two values of `f` are swapped."""
    return _rises(f, w, -h, -h) / (2 * h)


def numerical_gradient__all_at_once(f: Callable, w: Array, h: float) -> Any:
    """`h` is added to every entry of `w` at once: nudge one at a time."""
    return np.full(len(w), (f(w + h) - f(w - h)) / (2 * h))


def numerical_gradient__not_restored(f: Callable, w: Array, h: float) -> Any:
    """A nudged entry is not put back before the next one is nudged."""
    up, down, slopes = w.copy(), w.copy(), []
    for j in range(len(w)):
        up[j] += h
        down[j] -= h
        slopes.append((f(up) - f(down)) / (2 * h))
    return slopes


def numerical_gradient__shared_array(f: Callable, w: Array, h: float) -> Any:
    """Every difference is 0: the two points may be one array in memory."""
    return _rises(f, w, 0, 0) / (2 * h)


def step_size_limit__no_n(X: Array) -> Any:
    """The limit does not grow with `n`: the loss is a mean, not a sum."""
    return 1 / _eigenvalues(X).max()


def step_size_limit__two_over(X: Array) -> Any:
    """The factor `2 / n` of the Hessian is left out."""
    return 2 / _eigenvalues(X).max()


def step_size_limit__doubled(X: Array) -> Any:
    """The limit is twice too large: the Hessian of this loss has a factor 2."""
    return 2 * len(X) / _eigenvalues(X).max()


def step_size_limit__halved(X: Array) -> Any:
    """The result is half the limit: descent only diverges at twice this step."""
    return len(X) / (2 * _eigenvalues(X).max())


def step_size_limit__columns(X: Array) -> Any:
    """The number of columns is used where the number of samples is needed."""
    return X.shape[1] / _eigenvalues(X).max()


def step_size_limit__singular_value(X: Array) -> Any:
    """The largest singular value of `X` is used without being squared."""
    return len(X) / np.linalg.norm(X, 2)


def step_size_limit__trace(X: Array) -> Any:
    """The sum of all the eigenvalues is used, not the largest one."""
    return len(X) / np.sum(X**2)


def step_size_limit__frobenius(X: Array) -> Any:
    """The Frobenius norm of `X.T @ X` is used, not its largest eigenvalue."""
    return len(X) / np.linalg.norm(X.T @ X)


def step_size_limit__largest_entry(X: Array) -> Any:
    """The largest entry of `X.T @ X` is used, not its largest eigenvalue."""
    return len(X) / np.max(X.T @ X)


def step_size_limit__smallest(X: Array) -> Any:
    """The smallest eigenvalue is used, not the largest."""
    return len(X) / _eigenvalues(X)[0]


def step_size_limit__upside_down(X: Array) -> Any:
    """The fraction is upside down."""
    return _eigenvalues(X).max() / len(X)
