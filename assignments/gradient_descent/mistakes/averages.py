"""Mistakes in momentum and Adam."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = np.ndarray


def _momentum(
    grad: Callable, w0: Array, lr: float, steps: int, keep: float, add: float, m: Any = 0
) -> list[Array]:
    path = [w0]
    for _ in range(steps):
        m = keep * m + add * grad(path[-1])
        path.append(path[-1] - lr * m)
    return path


def _adam(
    arguments: tuple,
    count: Callable[[int], tuple[float, float]] = lambda t: (t, t),
    divisor: Callable[[Array, float], Any] = lambda v, eps: np.sqrt(v) + eps,
    square: Callable[[Array], Any] = np.square,
    store_corrected: bool = False,
) -> list[Array]:
    """Adam with one piece replaced. `count` gives the powers in the two bias corrections."""
    grad, w0, lr, b1, b2, eps, steps = arguments
    path, m, v = [w0], 0 * w0, 0 * w0
    for t in range(1, steps + 1):
        g = grad(path[-1])
        m, v = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * square(g)
        m_hat, v_hat = m / (1 - b1 ** count(t)[0]), v / (1 - b2 ** count(t)[1])
        if store_corrected:
            m, v = m_hat, v_hat
        path.append(path[-1] - lr * m_hat / divisor(v_hat, eps))
    return path


def momentum__heavy_ball(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """The gradient enters `m` at full weight: the factor `1 - beta` is missing."""
    return _momentum(grad, w0, lr, steps, beta, 1)


def momentum__swapped(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """The weights `beta` and `1 - beta` are swapped."""
    return _momentum(grad, w0, lr, steps, 1 - beta, beta)


def momentum__forgets(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """`m` is reset at every step, so nothing carries over."""
    return _momentum(grad, w0, lr, steps, 0, 1 - beta)


def momentum__plain_descent(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """The step follows the gradient itself, not `m`."""
    return _momentum(grad, w0, lr, steps, 0, 1)


def momentum__warm_start(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """`m` starts at the first gradient, not at zero."""
    return _momentum(grad, w0, lr, steps, beta, 1 - beta, grad(w0))


def momentum__starts_at_w0(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """`m` starts at `w0`, not at zero."""
    return _momentum(grad, w0, lr, steps, beta, 1 - beta, w0)


def momentum__uphill(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """The steps go uphill: `m` is added, not subtracted."""
    return _momentum(grad, w0, -lr, steps, beta, 1 - beta)


def momentum__fixed_beta(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """`beta` is always 0.9: the given value is ignored."""
    return _momentum(grad, w0, lr, steps, 0.9, 0.1)


def momentum__zero_beta(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """A `beta` of 0 is replaced by 0.9, as if it had not been given."""
    return _momentum(grad, w0, lr, steps, beta or 0.9, 1 - (beta or 0.9))


def momentum__old_m(grad: Callable, w0: Array, lr: float, beta: float, steps: int) -> Any:
    """The step uses `m` from before its update, so the first step is zero."""
    path, m = [w0], 0 * w0
    for _ in range(steps):
        path.append(path[-1] - lr * m)
        m = beta * m + (1 - beta) * grad(path[-2])
    return path


def momentum__bias_corrected(*arguments: Any) -> Any:
    """`m` is corrected for bias as in Adam. Plain momentum has no correction."""
    grad, w0, lr, beta, steps = arguments
    return _adam((grad, w0, lr, beta, 0, 0, steps), divisor=lambda v, eps: 1)


def adam__uncorrected(*arguments: Any) -> Any:
    """Neither `m` nor `v` is corrected for bias."""
    return _adam(arguments, count=lambda t: (np.inf, np.inf))


def adam__m_uncorrected(*arguments: Any) -> Any:
    """Only `v` is corrected for bias: the step uses `m` as it is."""
    return _adam(arguments, count=lambda t: (np.inf, t))


def adam__v_uncorrected(*arguments: Any) -> Any:
    """Only `m` is corrected for bias: the step uses `v` as it is."""
    return _adam(arguments, count=lambda t: (t, np.inf))


def adam__counts_from_two(*arguments: Any) -> Any:
    """The step counter `t` starts at 2, not 1."""
    return _adam(arguments, count=lambda t: (t + 1, t + 1))


def adam__counter_stuck(*arguments: Any) -> Any:
    """The bias corrections always use `t = 1`."""
    return _adam(arguments, count=lambda t: (1, 1))


def adam__counter_is_steps(*arguments: Any) -> Any:
    """The bias corrections use `steps`, not the number of the current step."""
    return _adam(arguments, count=lambda t: (arguments[-1], arguments[-1]))


def adam__stores_corrected(*arguments: Any) -> Any:
    """The corrected `m` and `v` overwrite the running averages."""
    return _adam(arguments, store_corrected=True)


def adam__no_root(*arguments: Any) -> Any:
    """The step is divided by `v`, not by its square root."""
    return _adam(arguments, divisor=lambda v, eps: v + eps)


def adam__no_eps(*arguments: Any) -> Any:
    """`eps` is left out of the divisor."""
    return _adam(arguments, divisor=lambda v, eps: np.sqrt(v))


def adam__eps_as_floor(*arguments: Any) -> Any:
    """`eps` is a lower limit of the divisor: it should be added."""
    return _adam(arguments, divisor=lambda v, eps: np.maximum(np.sqrt(v), eps))


def adam__fixed_eps(*arguments: Any) -> Any:
    """`eps` is always 1e-8: the given value is ignored."""
    return _adam(arguments, divisor=lambda v, eps: np.sqrt(v) + 1e-8)


def adam__squared_norm(*arguments: Any) -> Any:
    """`v` follows the gradient's squared length: it needs the square of each entry."""
    return _adam(arguments, square=lambda g: g @ g)


def adam__absolute(*arguments: Any) -> Any:
    """`v` follows the gradient's absolute value, not its square."""
    return _adam(arguments, square=np.abs)


def adam__betas_swapped(
    grad: Callable, w0: Array, lr: float, b1: float, b2: float, eps: float, steps: int
) -> Any:
    """`beta1` and `beta2` are swapped."""
    return _adam((grad, w0, lr, b2, b1, eps, steps))


def adam__no_step_size(
    grad: Callable, w0: Array, lr: float, b1: float, b2: float, eps: float, steps: int
) -> Any:
    """The step is not multiplied by `lr`."""
    return _adam((grad, w0, 1, b1, b2, eps, steps))
