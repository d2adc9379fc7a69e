"""First- and second-order optimisers.

A *path* holds every iterate, the start included, so `k` steps give `k + 1` rows. Vectors may be
lists, columns or matrices; `f`, `grad` and `hess` are called with the shape that was given.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

Function = Callable[..., ArrayLike]


def numerical_gradient(f: Function, w: ArrayLike, h: float) -> np.ndarray:
    """Central differences with step `h`. Their error shrinks like `h**2`."""
    w = np.asarray(w, dtype=float)
    nudges = h * np.eye(w.size).reshape(w.size, *w.shape)
    rises = [np.subtract(f(w + nudge), f(w - nudge)) for nudge in nudges]
    return np.reshape(rises, w.shape) / (2 * h)


def step_size_limit(X: ArrayLike) -> float:
    """The step size above which gradient descent on the mean squared error diverges.

    Each step multiplies the error along an eigenvector of the Hessian, `(2 / n) * X.T @ X`,
    by `1 - lr * eigenvalue`, which must not fall below -1.
    """
    X = np.asarray(X, dtype=float)
    return float(len(X) / np.linalg.eigvalsh(X.T @ X).max())


def gradient_descent(grad: Function, w0: ArrayLike, lr: float, steps: int) -> np.ndarray:
    """The path of `w <- w - lr * grad(w)`."""
    w = np.asarray(w0, dtype=float)
    path = [w]
    for _ in range(steps):
        w = w - lr * _evaluate(grad, w)
        path.append(w)
    return np.array(path)


def newton(grad: Function, hess: Function, w0: ArrayLike, steps: int) -> np.ndarray:
    """The path of Newton's method: each step jumps to the minimum of the local quadratic."""

    def direction(w: np.ndarray) -> np.ndarray:
        return np.linalg.solve(np.asarray(hess(w), dtype=float), np.ravel(grad(w)))

    return gradient_descent(direction, w0, 1.0, steps)


def sgd(
    grad: Function,
    w0: ArrayLike,
    n: int,
    batch_size: int,
    lr: float,
    steps: int,
    rng: np.random.Generator | None,
) -> np.ndarray:
    """The path of `w <- w - lr * grad(w, idx)`, on a fresh random batch `idx` at each step."""
    generator = np.random.default_rng(rng)
    return gradient_descent(
        lambda w: grad(w, generator.integers(n, size=batch_size)), w0, lr, steps
    )


def averaged_sgd(
    grad: Function,
    w0: ArrayLike,
    n: int,
    batch_size: int,
    lr: float,
    steps: int,
    rng: np.random.Generator | None,
) -> np.ndarray:
    """The mean of the iterates `w_1 ... w_steps` of `sgd`, in which their noise partly cancels.

    The lecture notes sum `t - 1` iterates but divide by `t`. That is a slip: it is no average,
    and shrinks the answer towards zero.
    """
    return sgd(grad, w0, n, batch_size, lr, steps, rng)[1:].mean(axis=0)


def momentum(grad: Function, w0: ArrayLike, lr: float, beta: float, steps: int) -> np.ndarray:
    """The path of descent along `m`, a moving average of the gradients that starts at zero.

    The lecture notes mix up the indices of this recurrence. In the standard one, the new `m`
    blends the old `m` with the gradient at the current `w`, and the step uses the new `m`.
    """
    w = np.asarray(w0, dtype=float)
    m = np.zeros_like(w)
    path = [w]
    for _ in range(steps):
        m = beta * m + (1 - beta) * _evaluate(grad, w)
        w = w - lr * m
        path.append(w)
    return np.array(path)


def adam(
    grad: Function, w0: ArrayLike, lr: float, beta1: float, beta2: float, eps: float, steps: int
) -> np.ndarray:
    """The path of Adam (Kingma and Ba, 2015): momentum, with a step size for each weight.

    `m` and `v` start at zero, which biases them towards it; dividing by `1 - beta**t` undoes
    that. The lecture notes mix up the indices as for `momentum`, and leave out the base step
    size `lr`. Both are slips, and this is the standard form.
    """
    w = np.asarray(w0, dtype=float)
    m = v = np.zeros_like(w)
    path = [w]
    for t in range(1, steps + 1):
        g = _evaluate(grad, w)
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g**2
        m_hat = m / (1 - beta1**t)
        v_hat = v / (1 - beta2**t)
        w = w - lr * m_hat / (np.sqrt(v_hat) + eps)
        path.append(w)
    return np.array(path)


def _evaluate(grad: Function, w: np.ndarray) -> np.ndarray:
    return np.asarray(grad(w), dtype=float).reshape(w.shape)


# Beyond the assignment: what else the lectures give.


def adam_without_bias_correction(
    grad: Function, w0: ArrayLike, lr: float, beta1: float, beta2: float, eps: float, steps: int
) -> np.ndarray:
    """Adam as the lecture writes it, with `m` and `v` used as they are; there, `lr` is 1.

    Step `t` is `(1 - beta1**t) / sqrt(1 - beta2**t)` times as long as Adam's would be: about
    three times at first, with the usual 0.9 and 0.999.
    """
    m = v = np.zeros(np.shape(w0))

    def direction(w: np.ndarray) -> np.ndarray:
        nonlocal m, v
        g = _evaluate(grad, w)
        m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g**2
        return m / (np.sqrt(v) + eps)

    return gradient_descent(direction, w0, lr, steps)
