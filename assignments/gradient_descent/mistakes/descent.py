"""Mistakes in gradient descent and Newton's method."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray


def _path(w0: Array, steps: int, move: Callable[[Array, int], Array]) -> list[Array]:
    path = [w0]
    for t in range(1, steps + 1):
        path.append(path[-1] - move(path[-1], t))
    return path


def gradient_descent__uphill(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """The steps go uphill: the gradient is added, not subtracted."""
    return _path(w0, steps, lambda w, t: -lr * grad(w))


def gradient_descent__no_start(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """The path leaves out its start, `w0`."""
    return _path(w0, steps, lambda w, t: lr * grad(w))[1:]


def gradient_descent__step_short(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """The last step is missing: `steps` updates give `steps + 1` rows."""
    return _path(w0, steps, lambda w, t: lr * grad(w))[:-1]


def gradient_descent__step_too_many(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """There is one step too many."""
    return _path(w0, steps + 1, lambda w, t: lr * grad(w))


def gradient_descent__last_only(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """Only the last iterate is returned, not the whole path."""
    return _path(w0, steps, lambda w, t: lr * grad(w))[-1]


def gradient_descent__from_zero(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """The run starts at zero, not at the given `w0`."""
    return _path(np.zeros(len(w0)), steps, lambda w, t: lr * grad(w))


def gradient_descent__stale_gradient(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """Every step uses the gradient at `w0`, not at the current iterate."""
    return _path(w0, steps, lambda w, t: lr * grad(w0))


def gradient_descent__decaying(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """The step size decays like `1 / t`. It should stay as it was given."""
    return _path(w0, steps, lambda w, t: lr / t * grad(w))


def gradient_descent__stops_early(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """The run stops once the gradient is small. Take every step."""
    path = [w0]
    while len(path) <= steps and np.linalg.norm(g := grad(path[-1])) > 1e-8:
        path.append(path[-1] - lr * g)
    return path


def gradient_descent__shared_rows(grad: Callable, w0: Array, lr: float, steps: int) -> Any:
    """All rows are one array in memory, so each shows the last iterate: store copies."""
    w = w0.copy()
    for _ in range(steps):
        w -= lr * grad(w)
    return [w] * (steps + 1)


def newton__uphill(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    """The Newton step is added, not subtracted."""
    return _path(w0, steps, lambda w, t: -np.linalg.solve(hess(w), grad(w)))


def newton__not_inverted(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    """The gradient is multiplied by the Hessian, not by its inverse."""
    return _path(w0, steps, lambda w, t: hess(w) @ grad(w))


def newton__diagonal(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    """Only the diagonal of the Hessian is used."""
    return _path(w0, steps, lambda w, t: grad(w) / np.diag(hess(w)))


def newton__stale_hessian(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    """The Hessian is that of `w0` throughout: it must follow the iterate."""
    return _path(w0, steps, lambda w, t: np.linalg.solve(hess(w0), grad(w)))


def newton__half_steps(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    """Each step is half a Newton step."""
    return _path(w0, steps, lambda w, t: np.linalg.solve(hess(w), grad(w)) / 2)


def newton__damped(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    """A constant is added to the diagonal of the Hessian, which is invertible as it is."""
    damping = 1e-3 * np.eye(len(w0))
    return _path(w0, steps, lambda w, t: np.linalg.solve(hess(w) + damping, grad(w)))


def newton__no_start(grad: Callable, hess: Callable, w0: Array, steps: int) -> Any:
    """The path leaves out its start, `w0`."""
    return _path(w0, steps, lambda w, t: np.linalg.solve(hess(w), grad(w)))[1:]
