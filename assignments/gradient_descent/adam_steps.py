"""Adam's certificate.

Near a minimum Adam magnifies rounding errors, so two right runs drift apart. Each step is
therefore worked out from the solution's own earlier iterates.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from callbacks import Watched
from objectives import Bowl
from paths import ADAM, assert_path, read_path


def certify_adam(
    adam: Callable[..., Any],
    bowl: Bowl,
    lr: float,
    beta1: float,
    beta2: float,
    eps: float,
    steps: int,
) -> None:
    """Every step is Adam's, with `eps` in one legal place throughout."""
    grad = Watched(bowl.gradient, len(bowl.start))
    value = adam(grad.plain, bowl.start.copy(), lr, beta1, beta2, eps, steps)
    path = read_path(value, len(bowl.start), steps)
    m, v = np.zeros_like(path), np.zeros_like(path)
    for step, w in enumerate(path[:-1]):
        g = bowl.gradient(w)
        m[step + 1] = beta1 * m[step] + (1 - beta1) * g
        v[step + 1] = beta2 * v[step] + (1 - beta2) * g**2
    t = np.arange(1, steps + 1)[:, None]
    m_hat, v, bias = m[1:] / (1 - beta1**t), v[1:], 1 - beta2**t
    divisors = (
        np.sqrt(v / bias) + eps,
        np.sqrt(v / bias + eps),
        (np.sqrt(v) + eps) / np.sqrt(bias),
        np.sqrt((v + eps) / bias),
    )
    # Summing the moves lets small errors add up, as they do in the solution's own path.
    legal = [np.vstack([bowl.start, -lr * m_hat / divisor]).cumsum(axis=0) for divisor in divisors]
    assert_path(path, legal, ADAM, grad)
